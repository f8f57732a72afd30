#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "dsp/fft.h"

namespace leeward {

enum class Window { kHann, kSine, kHamming };

/// How audio is cut into frames. It is in seconds and hertz, so that a bin means the same at every
/// sample rate and nothing is resampled.
struct Framing {
    Window window = Window::kHann;
    double window_seconds = 0.032;
    std::size_t hops_per_window = 4;
    double highest_hz = 8000;  ///< Bins above it are neither analysed nor changed.
    /// The window has the nearest length that transforms fast; with this, the nearest below.
    bool never_longer = false;
};

/// A framing at one sample rate.
struct FrameSizes {
    FrameSizes(const Framing& framing, int sample_rate);

    std::size_t hop;
    std::size_t window;
    std::size_t bins;
    double bin_hz;

    /// The samples that a frame shares with the one before.
    std::size_t overlap() const { return window - hop; }
};

/// The short-time Fourier transform, unnormalised, and its inverse. Frame t covers the `window`
/// samples from `start` + t `hop`. Only the constructor allocates.
class Stft {
public:
    Stft(const Framing& framing, int sample_rate);

    const FrameSizes& sizes() const { return sizes_; }
    /// There is silence before and after `samples`. `offsets`, if given, has a constant for each
    /// frame to take from the samples.
    void analyse(std::span<const float> samples, Spectra spectra, std::ptrdiff_t start = 0,
                 std::span<const float> offsets = {}) noexcept;
    /// Adds the frames to `samples`, which hold them all. Bins that `spectra` lacks count as zero.
    void synthesise(ConstSpectra spectra, std::span<float> samples) noexcept;

private:
    FrameSizes sizes_;
    std::unique_ptr<RealFft> fft_;
    std::vector<float> analysis_window_;
    std::vector<float> synthesis_window_;
    Matrix frames_;
};

/// The part of `count` samples from `start` that lies within a signal of `length`.
struct Overlap {
    Overlap(std::ptrdiff_t start, std::size_t count, std::size_t length);

    std::size_t skipped;  ///< Of the samples, before the signal.
    std::size_t first;    ///< In the signal.
    std::size_t size;
};

}  // namespace leeward
