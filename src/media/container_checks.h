#pragma once

// What FFmpeg does not say about a container, though audio would be lost by it.

#include "media/ffmpeg.h"

namespace leeward::media {

enum class Wave {
    kNone,
    kSized,
    kRunsToTheEnd,  ///< Its header has a pipe's stand-in for a size, or a stale one.
};

/// Throws if a WAV or an Ogg file is cut short. `size` is 0 for a pipe. Leaves `io` at its start.
Wave check_container(AVIOContext& io, std::int64_t size, const Path& path);

}  // namespace leeward::media
