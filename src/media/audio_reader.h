#pragma once

#include <memory>

#include "dsp/audio_processor.h"
#include "io/file_error.h"

namespace leeward::media {

/// One audio track of a file or pipe, a stretch at a time.
class AudioReader {
public:
    /// `sample_rate` 0 keeps the track's own.
    explicit AudioReader(const Path& path, int sample_rate = 0, std::size_t track = 0);
    ~AudioReader();

    StreamFormat format() const;
    /// (channels, `samples`): fewer at the end, then none. It is valid until the next call.
    ConstMatrixView read(std::size_t samples = 16384);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace leeward::media
