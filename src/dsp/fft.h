#pragma once

#include <complex>
#include <memory>

#include "dsp/matrix.h"

namespace leeward {

/// (frames, bins)
using Spectrogram = Array<std::complex<float>>;
using Spectra = View<std::complex<float>>;
using ConstSpectra = View<const std::complex<float>>;

/// The unnormalised DFT of real frames. Each frame takes one lane of a vector, so several cost no
/// more than one, and a result never depends on the others. Only `make` allocates.
class RealFft {
public:
    static constexpr std::size_t kMostFrames = 8;

    /// Whether a size has no prime factor above 5.
    static bool is_fast(std::size_t size);
    /// `size` is twice a fast one.
    static std::unique_ptr<RealFft> make(std::size_t size);

    virtual ~RealFft() = default;
    /// `spectra` may have fewer bins than there are.
    virtual void forward(ConstMatrixView frames, Spectra spectra) noexcept = 0;
    /// Bins that `spectra` lacks count as zero.
    virtual void inverse(ConstSpectra spectra, MatrixView frames) noexcept = 0;
};

}  // namespace leeward
