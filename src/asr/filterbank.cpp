#include "asr/filterbank.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include "dsp/kernels.h"
#include "dsp/levels.h"

namespace leeward::asr {
namespace {

constexpr std::size_t kWindow = 400;
constexpr float kPreEmphasis = 0.97F;
constexpr double kLowestLevelHz = 300;
constexpr double kTwoPi = 2 * std::numbers::pi;

// The windowed 512-point DFT is taken as two layers of matrix products, at over twice the speed of
// the FFT library. Sample 16 m + p is step m of phase p, and bin r + 32 q has residue r. The first
// layer sums over m, and the second over p. The input is real, so residues past 16 only mirror the
// others.
constexpr std::size_t kSize = 512;
constexpr std::size_t kPhases = 16;
constexpr std::size_t kSteps = kWindow / kPhases;
constexpr std::size_t kResidues = kSize / kPhases / 2 + 1;
constexpr std::size_t kBatch = 12;        // frames
constexpr std::size_t kBandColumns = 32;  // whole vectors

double mel_from_hz(double hz) { return 1127 * std::log(1 + hz / 700); }

std::complex<double> turn(std::size_t steps) {
    return std::polar(1.0, -kTwoPi * static_cast<double>(steps % kSize) / kSize);
}

struct Tables {
    Matrix window{1, kWindow};
    /// (real and imaginary of each residue, steps)
    Matrix over_steps{2 * kResidues, kSteps};
    /// For each residue: (real of each phase and then imaginary, real and imaginary of each bin).
    std::vector<Matrix> over_phases{kResidues, Matrix(2 * kPhases, 2 * kPhases)};
    Matrix filters{kResidues * kPhases, kBandColumns};
    Matrix level_weights{1, kMelBands};

    Tables() {
        for (std::size_t n = 0; n < kWindow; ++n) {
            window[0][n] = static_cast<float>(
                0.54 - 0.46 * std::cos(kTwoPi * static_cast<double>(n) / (kWindow - 1)));
        }
        for (std::size_t r = 0; r < kResidues; ++r) {
            for (std::size_t m = 0; m < kSteps; ++m) {
                const std::complex<float> factor(turn(m * kPhases * r));
                over_steps[2 * r][m] = factor.real();
                over_steps[2 * r + 1][m] = factor.imag();
            }
            for (std::size_t q = 0; q < kPhases; ++q) {
                add_bin(r, q);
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

    void add_bin(std::size_t r, std::size_t q) {
        const std::size_t bin = r + q * (kSize / kPhases);
        for (std::size_t p = 0; p < kPhases; ++p) {
            const std::complex<float> factor(turn(p * bin));
            over_phases[r][p][2 * q] = over_phases[r][kPhases + p][2 * q + 1] = factor.real();
            over_phases[r][p][2 * q + 1] = factor.imag();
            over_phases[r][kPhases + p][2 * q] = -factor.imag();
        }
        const double share =
            r % (kResidues - 1) == 0 ? 0.5 : 1;  // these bins come with their mirrors
        const double mel =
            mel_from_hz(static_cast<double>(std::min(bin, kSize - bin) * kSampleRate) / kSize);
        for (std::size_t band = 0; band < kMelBands; ++band) {
            filters[r * kPhases + q][band] = static_cast<float>(
                share *
                std::max(0.0, 1 - std::abs(mel / spacing() - static_cast<double>(band + 1))));
        }
    }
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
    std::ranges::fill(out, 0.0F);
    const std::size_t skipped = first_frame == 0 ? kLead + 1 : 0;
    const std::size_t first = first_frame * kFrameHop + skipped - kLead;
    const std::size_t count = std::min(out.size() - skipped, samples.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
        out[skipped + i] = samples[first + i] - kPreEmphasis * samples[first + i - 1];
    }
}

}  // namespace

Matrix mel_powers(std::span<const float> samples) {
    const Tables& table = tables();
    Matrix mel(kMelBands, frame_count(samples.size()));
    std::array<float, kBatch * kFrameHop + kWindow - kFrameHop> emphasised;
    Matrix frame(kSteps, kPhases);
    Matrix partial(kBatch, 2 * kResidues * kPhases);
    Matrix bins(kBatch, 2 * kResidues * kPhases);
    Matrix powers(kBatch, kResidues * kPhases);
    Matrix bands(kBatch, kBandColumns);
    for (std::size_t first = 0; first < mel.columns(); first += kBatch) {
        emphasise(samples, first, emphasised);
        for (std::size_t t = 0; t < kBatch; ++t) {
            std::transform(table.window[0].begin(), table.window[0].end(),
                           &emphasised[t * kFrameHop], frame.values().begin(), std::multiplies());
            kernels::multiply(table.over_steps.view(), frame.view(),
                              {partial[t].data(), 2 * kResidues, kPhases, kPhases});
        }
        for (std::size_t r = 0; r < kResidues; ++r) {
            kernels::multiply(partial.view().column_range(2 * r * kPhases, 2 * kPhases),
                              table.over_phases[r].view(),
                              bins.view().column_range(2 * r * kPhases, 2 * kPhases));
        }
        kernels::squared_magnitudes(
            {reinterpret_cast<const std::complex<float>*>(bins.values().data()),
             powers.values().size()},
            powers.values());
        kernels::multiply(powers.view(), table.filters.view(), bands.view());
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
