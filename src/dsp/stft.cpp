#include "dsp/stft.h"

#include <kiss_fftr.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

namespace leeward {
namespace {

/// KISS FFT has fast passes, which do not allocate, for factors of 2, 3 and 5.
bool transforms_fast(int size) { return kiss_fft_next_fast_size(size) == size; }

std::size_t choose_hop(const Framing& framing, int sample_rate) {
    const double ideal =
        framing.window_seconds * sample_rate / static_cast<double>(framing.hops_per_window);
    int below = static_cast<int>(ideal + 1e-6);
    const int above = kiss_fft_next_fast_size(below);
    while (!transforms_fast(below)) {
        --below;
    }
    return static_cast<std::size_t>(framing.never_longer || ideal - below <= above - ideal ? below
                                                                                           : above);
}

double window_value(Window window, double i, double length) {
    const double sine =
        std::sin(std::numbers::pi * (window == Window::kSine ? i + 0.5 : i) / length);
    if (window == Window::kHamming) {
        return 0.08 + 0.92 * sine * sine;
    }
    return window == Window::kHann ? sine * sine : sine;
}

kiss_fftr_state* make_plan(std::size_t size, bool inverse) {
    kiss_fftr_state* plan =
        kiss_fftr_alloc(static_cast<int>(size), inverse ? 1 : 0, nullptr, nullptr);
    if (plan == nullptr) {
        throw std::bad_alloc();
    }
    return plan;
}

kiss_fft_cpx* as_kiss(std::vector<std::complex<float>>& values) {
    return reinterpret_cast<kiss_fft_cpx*>(values.data());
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
      forward_(make_plan(sizes_.window, false), std::free),
      inverse_(make_plan(sizes_.window, true), std::free),
      analysis_window_(sizes_.window),
      synthesis_window_(sizes_.window),
      frame_(sizes_.window),
      spectrum_(sizes_.window / 2 + 1) {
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

void Stft::analyse(std::span<const float> samples, Spectra spectra) noexcept {
    for (std::size_t t = 0; t < spectra.rows; ++t) {
        const std::span<const float> in = samples.subspan(t * sizes_.hop, sizes_.window);
        for (std::size_t i = 0; i < in.size(); ++i) {
            frame_[i] = in[i] * analysis_window_[i];
        }
        kiss_fftr(forward_.get(), frame_.data(), as_kiss(spectrum_));
        std::copy_n(spectrum_.begin(), spectra.columns, spectra[t].begin());
    }
}

void Stft::synthesise(ConstSpectra spectra, std::span<float> samples) noexcept {
    for (std::size_t t = 0; t < spectra.rows; ++t) {
        if (std::ranges::all_of(spectra[t], [](std::complex<float> x) { return x == 0.0F; })) {
            continue;
        }
        std::fill(std::ranges::copy(spectra[t], spectrum_.begin()).out, spectrum_.end(), 0);
        kiss_fftri(inverse_.get(), as_kiss(spectrum_), frame_.data());
        const std::span<float> out = samples.subspan(t * sizes_.hop, sizes_.window);
        for (std::size_t i = 0; i < out.size(); ++i) {
            out[i] += frame_[i] * synthesis_window_[i];
        }
    }
}

Stft::Overlap Stft::overlap_with(std::size_t t, std::size_t length) const {
    const std::size_t start = t * sizes_.hop;  // counted from `overlap()` before the signal
    const std::size_t first = std::max(start, sizes_.overlap());
    const std::size_t end = std::min(start + sizes_.window, sizes_.overlap() + length);
    return {first - start, first - sizes_.overlap(), end - first};
}

Spectrogram Stft::analyse_whole(std::span<const float> samples) {
    Spectrogram spectra(sizes_.frames_over(samples.size()), sizes_.bins);
    for (std::size_t t = 0; t < spectra.rows(); ++t) {
        const auto [in_frame, in_signal, count] = overlap_with(t, samples.size());
        std::span<const float> frame = samples.subspan(in_signal, count);
        std::vector<float> edge(count < sizes_.window ? sizes_.window : 0);
        if (!edge.empty()) {
            std::ranges::copy(frame, edge.data() + in_frame);
            frame = edge;
        }
        analyse(frame, spectra.view().row_range(t, 1));
    }
    return spectra;
}

void Stft::synthesise_whole(ConstSpectra spectra, std::span<float> samples) {
    for (std::size_t t = 0; t < spectra.rows; ++t) {
        const auto [in_frame, in_signal, count] = overlap_with(t, samples.size());
        const std::span<float> part = samples.subspan(in_signal, count);
        if (count == sizes_.window) {
            synthesise(spectra.row_range(t, 1), part);
        } else {
            std::vector<float> edge(sizes_.window);
            synthesise(spectra.row_range(t, 1), edge);
            std::transform(part.begin(), part.end(), edge.data() + in_frame, part.begin(),
                           std::plus());
        }
    }
}

}  // namespace leeward
