#pragma once

// Audio in memory, made ready for a web page.

#include <memory>
#include <string>

#include "dsp/matrix.h"

namespace leeward::media {

class Resampler {
public:
    Resampler(std::size_t channels, int from_rate, int to_rate);
    ~Resampler();

    /// (channels, samples). With no samples, it gives what it still holds.
    Matrix convert(ConstMatrixView audio);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// One channel, at a rate that MP3 has.
std::string encode_mp3(std::span<const float> samples, int sample_rate);

std::string base64(std::string_view bytes);

}  // namespace leeward::media
