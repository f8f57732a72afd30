#pragma once

#include <optional>

#include "media/audio_reader.h"
#include "media/resampler.h"

namespace leeward::media {

/// A caller's own audio: contiguous (samples, channels).
struct Samples {
    ConstMatrixView interleaved;
    int sample_rate = 0;
};

/// Audio in a file, or in memory under a name for messages.
struct Sound {
    Path path;
    std::optional<Samples> samples;
};

/// An AudioReader for either. Samples past the limits, or not finite, are a std::invalid_argument.
class SoundReader {
public:
    explicit SoundReader(const Sound& sound, int sample_rate = 0, std::size_t track = 0);

    StreamFormat format() const { return format_; }
    /// (channels, samples), and none at the end. It is valid until the next call.
    ConstMatrixView read();

private:
    std::optional<AudioReader> file_;
    StreamFormat format_;
    ConstMatrixView unread_;
    std::optional<Resampler> resampler_;
    Matrix piece_;
};

}  // namespace leeward::media
