#include "dsp/stft.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace leeward {
namespace {

std::size_t choose_hop(const Framing& framing, int sample_rate) {
    const double ideal =
        framing.window_seconds * sample_rate / static_cast<double>(framing.hops_per_window);
    auto below = static_cast<std::size_t>(ideal + 1e-6);
    std::size_t above = below;
    while (!RealFft::is_fast(below)) {
        --below;
    }
    while (!RealFft::is_fast(above)) {
        ++above;
    }
    const bool below_is_nearer = 2 * ideal <= static_cast<double>(below + above);
    return framing.never_longer || below_is_nearer ? below : above;
}

double window_value(Window window, double i, double length) {
    const double sine =
        std::sin(std::numbers::pi * (window == Window::kSine ? i + 0.5 : i) / length);
    if (window == Window::kHamming) {
        return 0.08 + 0.92 * sine * sine;
    }
    return window == Window::kHann ? sine * sine : sine;
}

}  // namespace

FrameSizes::FrameSizes(const Framing& framing, int sample_rate)
    : hop(choose_hop(framing, sample_rate)),
      window(hop * framing.hops_per_window),
      bin_hz(sample_rate / static_cast<double>(window)) {
    bins = std::min(window / 2, static_cast<std::size_t>(framing.highest_hz / bin_hz + 1e-6)) + 1;
}

Stft::Stft(const Framing& framing, int sample_rate)
    : sizes_(framing, sample_rate),
      fft_(RealFft::make(sizes_.window)),
      analysis_window_(sizes_.window),
      synthesis_window_(sizes_.window),
      frames_(RealFft::kMostFrames, sizes_.window) {
    const auto length = static_cast<double>(sizes_.window);
    std::vector<double> overlapped_squares(sizes_.hop);
    for (std::size_t i = 0; i < sizes_.window; ++i) {
        const double value = window_value(framing.window, static_cast<double>(i), length);
        analysis_window_[i] = static_cast<float>(value);
        overlapped_squares[i % sizes_.hop] += value * value;
    }
    // The least-squares inverse (Griffin and Lim), with the inverse FFT's 1/N folded in.
    for (std::size_t i = 0; i < sizes_.window; ++i) {
        synthesis_window_[i] =
            static_cast<float>(analysis_window_[i] / (overlapped_squares[i % sizes_.hop] * length));
    }
}

void Stft::analyse(std::span<const float> samples, Spectra spectra, std::ptrdiff_t start,
                   std::span<const float> offsets) noexcept {
    for (std::size_t first = 0; first < spectra.rows; first += frames_.rows()) {
        const std::size_t count = std::min(frames_.rows(), spectra.rows - first);
        for (std::size_t t = first; t < first + count; ++t) {
            const Overlap inside(start + static_cast<std::ptrdiff_t>(t * sizes_.hop), sizes_.window,
                                 samples.size());
            const std::span<float> frame = frames_[t - first];
            if (inside.size < frame.size()) {
                std::ranges::fill(frame, 0.0F);
            }
            const float offset = offsets.empty() ? 0 : offsets[t];
            for (std::size_t i = 0; i < inside.size; ++i) {
                frame[inside.skipped + i] =
                    (samples[inside.first + i] - offset) * analysis_window_[inside.skipped + i];
            }
        }
        fft_->forward(frames_.view().row_range(0, count), spectra.row_range(first, count));
    }
}

void Stft::synthesise(ConstSpectra spectra, std::span<float> samples) noexcept {
    for (std::size_t first = 0; first < spectra.rows; first += frames_.rows()) {
        const std::size_t count = std::min(frames_.rows(), spectra.rows - first);
        fft_->inverse(spectra.row_range(first, count), frames_.view().row_range(0, count));
        for (std::size_t t = first; t < first + count; ++t) {
            const std::span<const float> frame = frames_[t - first];
            const std::span<float> out = samples.subspan(t * sizes_.hop, sizes_.window);
            for (std::size_t i = 0; i < out.size(); ++i) {
                out[i] += frame[i] * synthesis_window_[i];
            }
        }
    }
}

Overlap::Overlap(std::ptrdiff_t start, std::size_t count, std::size_t length)
    : skipped(std::min(static_cast<std::size_t>(std::max<std::ptrdiff_t>(-start, 0)), count)),
      first(std::min(static_cast<std::size_t>(std::max<std::ptrdiff_t>(start, 0)), length)),
      size(std::min(count - skipped, length - first)) {}

}  // namespace leeward
