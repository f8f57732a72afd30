#include "net/features.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dsp/kernels.h"

namespace leeward::net {
namespace {

constexpr float kLevelDecay = 0.99501248F;  // exp(-0.005) a frame: 4.3 dB a second
constexpr float kFloor = 1e-6F;             // power, relative to the level

}  // namespace

void FeatureStream::next(std::span<const std::complex<float>> frame,
                         std::span<float> features) noexcept {
    std::array<float, kBins> power{};
    kernels::squared_magnitudes(frame, power);
    std::array<float, kBins> roots{};
    std::ranges::transform(power, roots.begin(), [](float p) { return std::sqrt(std::sqrt(p)); });
    level_ =
        std::max(std::reduce(roots.begin(), roots.end()) / kBins + 1e-7F, level_ * kLevelDecay);
    const float scale = 1 / (level_ * level_);
    for (float& p : power) {
        p = p * scale * scale + kFloor;
    }

    std::array<std::complex<float>, kFilteredBins + 1> phases{};
    for (std::size_t bin = 0; bin < phases.size(); ++bin) {
        phases[bin] = frame[bin] * (scale / std::sqrt(power[bin]));
    }
    std::array<std::array<float, kFilteredBins>, kPhaseFeatures> turns{};
    for (std::size_t bin = 0; bin < kFilteredBins; ++bin) {
        // In one hop, the centre frequency of an odd bin makes an odd number of half turns.
        const std::complex<float> advance =
            phases[bin] * std::conj(last_phases_[bin]) * (bin % 2 == 0 ? 1.0F : -1.0F);
        const std::complex<float> step = phases[bin] * std::conj(phases[bin + 1]);
        turns[0][bin] = advance.real();
        turns[1][bin] = advance.imag();
        turns[2][bin] = step.real();
        turns[3][bin] = step.imag();
    }
    last_phases_ = phases;

    kernels::logarithm(power);
    float* out = features.data();
    for (std::size_t index = 0; index < kBands; ++index) {
        const Band band(index);
        for (std::size_t i = 0; i < band.bins_seen; ++i) {
            *out++ = power[band.first_seen + i] * 0.25F + 0.5F;
        }
        if (band.filtered) {
            for (const auto& turn : turns) {
                out = std::copy_n(&turn[band.first], band.bins, out);
            }
        }
    }
}

}  // namespace leeward::net
