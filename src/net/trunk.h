#pragma once

#include "net/band_mixer.h"

namespace leeward::net {

/// What a stage makes of one frame of one channel, as logits.
struct Verdict {
    float presence;  ///< That wind blows.
    float share;     ///< The wind's, of the power above 80 Hz.
    float related;   ///< That its partner hears the same scene.
};

/// One stream's pass through a stage's blocks. Only the constructor allocates.
class Trunk {
public:
    Trunk(const Model& model, const Stage& stage, std::size_t channels);

    void reset() noexcept;
    /// In place: on the next frames, or for the backward stage, on those just before the last.
    void run(MatrixView activations, std::span<Verdict> verdicts) noexcept;

private:
    void exchange(const kernels::Dense& layer, MatrixView frame) noexcept;

    const Stage& stage_;
    std::size_t channels_;
    std::vector<kernels::LstmState> states_;  ///< Each has a row for each band of each channel.

    BandMixer mixer_;
    Array<std::int16_t> normalised_;
    Matrix change_;
    Matrix verdicts_;
};

}  // namespace leeward::net
