#include "asr/filterbank.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include "dsp/fft.h"
#include "dsp/kernels.h"
#include "dsp/levels.h"

namespace leeward::asr {
namespace {

constexpr std::size_t kWindow = 400;
constexpr float kPreEmphasis = 0.97F;
constexpr double kLowestLevelHz = 300;
constexpr double kTwoPi = 2 * std::numbers::pi;

constexpr std::size_t kSize = 512;
constexpr std::size_t kBins = kSize / 2 + 1;
constexpr std::size_t kBatch = 3 * RealFft::kMostFrames;
constexpr std::size_t kBandColumns = 32;  // whole vectors
constexpr std::size_t kBandsAtOnce = 8;

double mel_from_hz(double hz) { return 1127 * std::log(1 + hz / 700); }

struct Tables {
    Matrix window{1, kWindow};
    Matrix filters{kBins, kBandColumns};
    Matrix level_weights{1, kMelBands};
    /// For each run of kBandsAtOnce filters, the first bin under it and the one past its last.
    std::array<std::pair<std::size_t, std::size_t>, kBandColumns / kBandsAtOnce> reach{};

    Tables() {
        for (std::size_t n = 0; n < kWindow; ++n) {
            window[0][n] = static_cast<float>(
                0.54 - 0.46 * std::cos(kTwoPi * static_cast<double>(n) / (kWindow - 1)));
        }
        for (std::size_t bin = 0; bin < kBins; ++bin) {
            const double mel = mel_from_hz(static_cast<double>(bin * kSampleRate) / kSize);
            for (std::size_t band = 0; band < kMelBands; ++band) {
                filters[bin][band] = static_cast<float>(
                    std::max(0.0, 1 - std::abs(mel / spacing() - static_cast<double>(band + 1))));
                if (auto& [first, end] = reach[band / kBandsAtOnce]; filters[bin][band] > 0) {
                    first = end == 0 ? bin : first;
                    end = bin + 1;
                }
            }
        }
        for (std::size_t band = 0; band < kMelBands; ++band) {
            const double hz = 700 * std::expm1(static_cast<double>(band + 1) * spacing() / 1127);
            const double emphasis =
                std::norm(1.0 - std::polar<double>(kPreEmphasis, kTwoPi * hz / kSampleRate));
            level_weights[0][band] = hz > kLowestLevelHz ? static_cast<float>(1 / emphasis) : 0;
        }
    }

    static double spacing() { return mel_from_hz(kSampleRate / 2.0) / (kMelBands + 1); }
};

const Tables& tables() {
    static const Tables instance;
    return instance;
}

float quantile(std::span<const float> values, double share) {
    std::vector<float> sorted(values.begin(), values.end());
    const auto nth = sorted.begin() + std::lround(share * static_cast<double>(sorted.size() - 1));
    std::ranges::nth_element(sorted, nth);
    return *nth;
}

/// (1, frames)
Matrix frame_powers(ConstMatrixView mel) {
    Matrix powers(1, mel.columns);
    kernels::multiply(tables().level_weights.view(), mel, powers.view());
    return powers;
}

/// The samples under a batch of frames. Before the first and after the last, they are zero.
void emphasise(std::span<const float> samples, std::size_t first_frame, std::span<float> out) {
    constexpr std::size_t kLead = (kWindow - kFrameHop) / 2;
    const std::size_t skipped = first_frame == 0 ? kLead + 1 : 0;
    const std::size_t first = first_frame * kFrameHop + skipped - kLead;
    const std::size_t count = std::min(out.size() - skipped, samples.size() - first);
    std::ranges::fill(out.first(skipped), 0.0F);
    std::ranges::fill(out.subspan(skipped + count), 0.0F);
    for (std::size_t i = 0; i < count; ++i) {
        out[skipped + i] = samples[first + i] - kPreEmphasis * samples[first + i - 1];
    }
}

}  // namespace

Matrix mel_powers(std::span<const float> samples) {
    const Tables& table = tables();
    Matrix mel(kMelBands, frame_count(samples.size()), Unset());
    std::array<float, kBatch * kFrameHop + kWindow - kFrameHop> emphasised;
    thread_local const std::unique_ptr<RealFft> fft = RealFft::make(kSize);
    Matrix frames(RealFft::kMostFrames, kSize);
    Spectrogram spectra(frames.rows(), kBins);
    Matrix powers(kBatch, kBins);
    Matrix bands(kBatch, kBandColumns);
    for (std::size_t first = 0; first < mel.columns(); first += kBatch) {
        emphasise(samples, first, emphasised);
        for (std::size_t done = 0; done < kBatch; done += frames.rows()) {
            for (std::size_t t = 0; t < frames.rows(); ++t) {
                std::transform(table.window[0].begin(), table.window[0].end(),
                               &emphasised[(done + t) * kFrameHop], frames[t].begin(),
                               std::multiplies());
            }
            fft->forward(frames.view(), spectra.view());
            kernels::squared_magnitudes(spectra.values(), powers.values().subspan(done * kBins));
        }
        for (std::size_t band = 0; band < kMelBands; band += kBandsAtOnce) {
            const auto [low, end] = table.reach[band / kBandsAtOnce];
            kernels::multiply(
                powers.view().column_range(low, end - low),
                table.filters.view().row_range(low, end - low).column_range(band, kBandsAtOnce),
                bands.view().column_range(band, kBandsAtOnce));
        }
        const std::size_t count = std::min(kBatch, mel.columns() - first);
        transpose(bands.view().row_range(0, count).column_range(0, kMelBands),
                  mel.view().column_range(first, count));
    }
    return mel;
}

double mean_power(ConstMatrixView mel) { return mean(frame_powers(mel)[0]); }

double speech_power(ConstMatrixView mel) {
    if (mel.columns == 0) {
        return 0;
    }
    const Matrix powers = frame_powers(mel);
    const float noise = quantile(powers[0], 0.1);
    const float threshold = noise + 0.01F * (quantile(powers[0], 0.98) - noise);
    std::vector<float> active;
    std::ranges::copy_if(powers[0], std::back_inserter(active),
                         [&](float power) { return power >= threshold; });
    return std::max(0.0, mean(active) - noise);
}

}  // namespace leeward::asr
