#pragma once

#include "io/file_error.h"

namespace leeward::media {

/// The file is sound in itself, as a time-lapse is, but has nothing to hear.
class NoAudio : public io::FileError {
public:
    explicit NoAudio(const Path& path) : FileError(path, "has no audio track") {}
};

}  // namespace leeward::media
