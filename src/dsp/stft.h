#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "dsp/matrix.h"

struct kiss_fftr_state;

namespace leeward {

/// (frames, bins)
using Spectrogram = Array<std::complex<float>>;
using Spectra = View<std::complex<float>>;
using ConstSpectra = View<const std::complex<float>>;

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
    /// How many frames touch a signal, if the first starts `overlap()` samples before it.
    std::size_t frames_over(std::size_t samples) const { return (samples + window - 1) / hop; }
};

/// The short-time Fourier transform, unnormalised, and its inverse. Frame t covers samples
/// [t hop, t hop + window). Only the constructor and the `_whole` functions allocate.
class Stft {
public:
    Stft(const Framing& framing, int sample_rate);

    const FrameSizes& sizes() const { return sizes_; }
    void analyse(std::span<const float> samples, Spectra spectra) noexcept;
    /// Adds the frames to `samples`. Bins that `spectra` lacks count as zero.
    void synthesise(ConstSpectra spectra, std::span<float> samples) noexcept;

    /// Every frame that touches a signal with silence before and after it.
    Spectrogram analyse_whole(std::span<const float> samples);
    /// Adds the inverse of `analyse_whole` to `samples`.
    void synthesise_whole(ConstSpectra spectra, std::span<float> samples);

private:
    using Plan = std::unique_ptr<kiss_fftr_state, void (*)(void*)>;

    /// The samples that a frame and a whole signal share.
    struct Overlap {
        std::size_t in_frame;
        std::size_t in_signal;
        std::size_t count;
    };
    Overlap overlap_with(std::size_t t, std::size_t length) const;

    FrameSizes sizes_;
    Plan forward_;
    Plan inverse_;
    std::vector<float> analysis_window_;
    std::vector<float> synthesis_window_;
    std::vector<float> frame_;
    std::vector<std::complex<float>> spectrum_;
};

}  // namespace leeward
