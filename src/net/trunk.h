#pragma once

#include "net/encoder.h"

namespace leeward::net {

/// What a stage makes of one frame of one channel, as logits.
struct Verdict {
    float presence;  ///< That wind blows.
    float share;     ///< The wind's, of the power above 80 Hz.
    float related;   ///< That its partner hears the same scene.
};

/// One stream's pass through a stage's blocks. Activations are (rows, Model::activations()), with
/// no gap between the rows. Only the constructor allocates.
class Trunk {
public:
    Trunk(const Model& model, const Stage& stage, std::size_t channels);

    void reset() noexcept;
    /// In place: on the next frames, or for the backward stage, on those just before the last.
    void run(MatrixView activations, std::span<Verdict> verdicts) noexcept;

private:
    /// For each band of each channel.
    struct LstmState {
        Matrix cell;
        Array<std::int16_t> inputs;  ///< The right half is the last output.
    };

    MatrixView by_band(MatrixView rows) const;
    void exchange(const kernels::Dense& layer, MatrixView frame) noexcept;
    void along_time(const kernels::Dense& lstm, LstmState& state, MatrixView frame) noexcept;
    MatrixView summarise(const kernels::Dense& squeeze, MatrixView activations) noexcept;
    void across_bands(const AcrossBands& layers, MatrixView activations) noexcept;
    void judge(MatrixView activations, std::span<Verdict> verdicts) noexcept;

    const Model& model_;
    const Stage& stage_;
    std::size_t channels_;
    std::vector<LstmState> states_;

    Array<std::int16_t> normalised_;
    Matrix gates_;
    Matrix summaries_;
    Matrix mixed_;
};

}  // namespace leeward::net
