#pragma once

#include <array>

#include "dsp/stft.h"
#include "net/features.h"
#include "net/weights.h"

namespace leeward::net {

/// One stream's pass through the network. Only the constructor allocates.
///
/// Activations are (frames, kBands * kWidth). A call takes at most kMostFrames.
class Network {
public:
    static constexpr std::size_t kMostFrames = 48;
    /// The frames that a head's filter reaches, before and after its own.
    static constexpr std::size_t kFramesBefore = 2;
    static constexpr std::size_t kFramesAfter = 1;

    enum class Head { kLive, kLookAhead };

    explicit Network(const Weights& weights);

    /// The causal stage, on the next frames. `noisy` has kBins.
    void forward(ConstSpectra noisy, MatrixView activations) noexcept;

    /// The backward stage, on the frames just before those that it last saw.
    void backward(MatrixView activations) noexcept;

    /// The wind, from a stage's activations, which it overwrites. `noisy` has kBins, and has
    /// kFramesBefore and kFramesAfter around the frames of `wind`. `wind` may have any bins.
    void estimate(Head head, MatrixView activations, ConstSpectra noisy, Spectra wind) noexcept;

private:
    struct LstmState {
        Matrix cell{kBands, kWidth};
        Matrix inputs{kBands, 2 * kWidth};  ///< The right half is the last output.
    };

    void along_time(const kernels::Dense& lstm, LstmState& state, MatrixView frame) noexcept;
    void across_bands(const AcrossBands& layers, MatrixView activations) noexcept;

    const Weights& weights_;
    FeatureStream feature_stream_;
    std::array<LstmState, kBlocks> causal_states_;
    std::array<LstmState, kBlocks> backward_states_;

    Matrix features_{kMostFrames, kFeatures};
    Matrix normalised_{kBands, kWidth};
    Matrix gates_{kBands, 4 * kWidth};
    Matrix squeezed_{kMostFrames, kBands* kSqueezed};
    Matrix mixed_{kMostFrames, 2 * kMixerWidth};
    std::array<Matrix, kBands> outputs_;  ///< (frames, a head's outputs)
};

}  // namespace leeward::net
