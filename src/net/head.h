#pragma once

#include "dsp/fft.h"
#include "net/trunk.h"

namespace leeward::net {

/// Turns a stage's activations into the wind's spectra, for one stream and in the stage's own order
/// of time. Only the constructor allocates.
class Head {
public:
    /// The frames that the filter reaches, before and after its own.
    static constexpr std::size_t kFramesBefore = 2;
    static constexpr std::size_t kFramesAfter = 1;

    Head(const Model& model, const Stage& stage, std::size_t channels);

    void reset() noexcept;
    /// `noisy` has the model's bins or more, and the frames within reach around those of `wind`.
    /// `wind` has the filtered bins or more. The activations are overwritten.
    void estimate(MatrixView activations, std::span<const Verdict> verdicts, ConstSpectra noisy,
                  Spectra wind) noexcept;

private:
    void filter(std::size_t row, ConstSpectra noisy, std::span<std::complex<float>> wind) noexcept;
    void follow_transfer(ConstSpectra noisy, ConstSpectra wind) noexcept;
    void borrow(std::size_t row, float related, std::span<std::complex<float>> wind) noexcept;

    const Model& model_;
    const Stage& stage_;
    std::size_t channels_;

    // Over a pair's filtered bins.
    Spectrogram cleaned_;  ///< The latest frame.
    Matrix energies_;      ///< Running sums, with a bin of zero at each end.
    Spectrogram cross_;
    Matrix weights_;
    Spectrogram transfers_;

    Array<std::int16_t> normalised_;
    Matrix hidden_;
    std::vector<Matrix> outputs_;  ///< For each band, (rows, its outputs).
    std::vector<Matrix> pair_outputs_;
    std::vector<float> shares_;
};

}  // namespace leeward::net
