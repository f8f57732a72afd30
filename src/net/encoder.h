#pragma once

#include "dsp/fft.h"
#include "net/band_mixer.h"

namespace leeward::net {

/// Turns a stream of frames into the first activations. They do not depend on the stream's level.
/// Only the constructor allocates.
class Encoder {
public:
    Encoder(const Model& model, std::size_t channels);

    void reset() noexcept;
    /// `noisy` has the model's bins or more.
    void encode(ConstSpectra noisy, MatrixView activations) noexcept;

private:
    void describe(std::size_t channel, std::span<const std::complex<float>> frame,
                  std::span<float> features) noexcept;
    void compare(MatrixView features) noexcept;

    const Model& model_;
    std::size_t channels_;

    // Each channel's latest frame.
    std::vector<float> levels_;  ///< A decaying peak of the mean of |X|^(1/2).
    Matrix powers_;              ///< Relative to the level.
    Matrix loudness_;
    Spectrogram phases_;
    // Running sums over a pair's compressed spectra.
    Matrix energies_;
    Spectrogram cross_;

    Spectrogram compressed_;
    Matrix differences_;
    Spectrogram last_phases_;
    Matrix features_;
    Matrix pair_features_;
    BandMixer mixer_;
};

}  // namespace leeward::net
