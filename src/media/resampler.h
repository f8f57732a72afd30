#pragma once

#include <memory>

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

}  // namespace leeward::media
