#pragma once

#include <functional>
#include <memory>

#include "dsp/audio_processor.h"
#include "io/observer.h"
#include "io/pending_file.h"

namespace leeward::media {

struct RewriteFiles {
    Path input;
    const io::PendingFile& output;
    const io::PendingFile* removed;  ///< For input minus output, or null.
};

struct TrackInfo {
    std::size_t number;  ///< Among the audio tracks, from 0.
    StreamFormat format;
    bool clips;  ///< Whether the output cannot hold samples past full scale.
};

using MakeProcessor = std::function<std::unique_ptr<AudioProcessor>(const TrackInfo& track,
                                                                    AudioProcessor::Sink sink)>;

enum class Written { kNewSound, kCopy };

/// Writes the input again with every audio track processed, and all else as it was. The caller
/// commits the files. Throws NoAudio before it writes anything.
Written rewrite_audio(const RewriteFiles& files, const MakeProcessor& make_processor,
                      const io::Observer& observer);

}  // namespace leeward::media
