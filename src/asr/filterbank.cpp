#include "asr/filterbank.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <numbers>

#include "dsp/kernels.h"
#include "dsp/levels.h"

namespace leeward::asr {
namespace {

constexpr std::size_t kWindow = 400;
constexpr float kPreEmphasis = 0.97F;
constexpr double kLowestLevelHz = 300;
constexpr double kTwoPi = 2 * std::numbers::pi;

// With many frames side by side, the windowed 512-point DFT is two layers of matrix products, at
// twice the speed of one FFT after another. Sample 16 m + p is step m of phase p, and bin r + 32 q
// has residue r. The first layer sums over m, and the second over p. The input is real, so residues
// past 16 only mirror the others.
constexpr std::size_t kSize = 512;
constexpr std::size_t kPhases = 16;
constexpr std::size_t kSteps = kWindow / kPhases;
constexpr std::size_t kResidues = kSize / kPhases / 2 + 1;
constexpr std::size_t kBatch = 16;  // frames

double mel_from_hz(double hz) { return 1127 * std::log(1 + hz / 700); }

std::complex<double> turn(std::size_t steps) {
    return std::polar(1.0, -kTwoPi * static_cast<double>(steps % kSize) / kSize);
}

struct Tables {
    /// For each phase: (real and imaginary of each residue, steps), with the window.
    std::vector<Matrix> over_steps{kPhases, Matrix(2 * kResidues, kSteps)};
    /// For each residue: (real of each bin and then imaginary, real and imaginary of each phase).
    std::vector<Matrix> over_phases{kResidues, Matrix(2 * kPhases, 2 * kPhases)};
    Matrix filters{kMelBands, kResidues* kPhases};
    Matrix level_weights{1, kMelBands};

    Tables() {
        for (std::size_t r = 0; r < kResidues; ++r) {
            for (std::size_t n = 0; n < kWindow; ++n) {
                const double window =
                    0.54 - 0.46 * std::cos(kTwoPi * static_cast<double>(n) / (kWindow - 1));
                const std::complex<float> factor(window * turn(n / kPhases * kPhases * r));
                over_steps[n % kPhases][2 * r][n / kPhases] = factor.real();
                over_steps[n % kPhases][2 * r + 1][n / kPhases] = factor.imag();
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
            over_phases[r][q][2 * p] = over_phases[r][kPhases + q][2 * p + 1] = factor.real();
            over_phases[r][q][2 * p + 1] = -factor.imag();
            over_phases[r][kPhases + q][2 * p] = factor.imag();
        }
        const double share =
            r % (kResidues - 1) == 0 ? 0.5 : 1;  // these bins come with their mirrors
        const double mel =
            mel_from_hz(static_cast<double>(std::min(bin, kSize - bin) * kSampleRate) / kSize);
        for (std::size_t band = 0; band < kMelBands; ++band) {
            filters[band][r * kPhases + q] = static_cast<float>(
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
    Matrix hops(kBatch + kWindow / kFrameHop, kFrameHop);
    Matrix by_sample(kFrameHop, hops.rows());
    Matrix windows(kSteps, kPhases * kBatch);
    Matrix partial(kResidues * kPhases, 2 * kBatch);  // the real of a batch, then the imaginary
    Matrix first_layer(2 * kResidues, kBatch);
    Matrix bins(2 * kPhases, kBatch);
    Matrix powers(kResidues * kPhases, kBatch);
    Matrix bands(kMelBands, kBatch);
    for (std::size_t first = 0; first < mel.columns(); first += kBatch) {
        emphasise(samples, first, hops.values());
        transpose(hops.view(), by_sample.view());
        for (std::size_t n = 0; n < kWindow; ++n) {
            std::memcpy(&windows.values()[n * kBatch], &by_sample[n % kFrameHop][n / kFrameHop],
                        kBatch * sizeof(float));
        }
        for (std::size_t p = 0; p < kPhases; ++p) {
            kernels::multiply(table.over_steps[p].view(),
                              windows.view().column_range(p * kBatch, kBatch), first_layer.view());
            for (std::size_t r = 0; r < kResidues; ++r) {
                std::memcpy(partial[r * kPhases + p].data(), first_layer[2 * r].data(),
                            2 * kBatch * sizeof(float));
            }
        }
        for (std::size_t r = 0; r < kResidues; ++r) {
            kernels::multiply(table.over_phases[r].view(),
                              {partial[r * kPhases].data(), 2 * kPhases, kBatch, kBatch},
                              bins.view());
            const std::span<const float> parts = bins.values();
            std::ranges::transform(parts.first(kPhases * kBatch), parts.last(kPhases * kBatch),
                                   powers[r * kPhases].data(), [](float real, float imaginary) {
                                       return real * real + imaginary * imaginary;
                                   });
        }
        kernels::multiply(table.filters.view(), powers.view(), bands.view());
        const std::size_t count = std::min(kBatch, mel.columns() - first);
        copy(bands.view().column_range(0, count), mel.view().column_range(first, count));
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
