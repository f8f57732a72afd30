#pragma once

#include "net/band_mixer.h"

namespace leeward::net {

/// A first opinion on whether wind blows, for a thirtieth of the two stages' work.
class Scout {
public:
    Scout(const Model& model, std::size_t channels);

    void reset() noexcept;
    /// The logit for each row of the encoder's next frames. The activations stay as they are.
    void run(MatrixView activations, std::span<float> presence) noexcept;

private:
    const ScoutLayers& layers_;
    std::size_t channels_;
    BandMixer mixer_;
    std::vector<kernels::LstmState> states_;
    Matrix verdicts_;
};

}  // namespace leeward::net
