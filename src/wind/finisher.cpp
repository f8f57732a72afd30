#include "wind/finisher.h"

#include <algorithm>
#include <cmath>

#include "dsp/kernels.h"

namespace leeward {
namespace {

using Bins = std::span<const std::complex<float>>;

constexpr std::size_t kFinishedBins = 8;  // share a gain: 200 Hz
constexpr float kHissRise = 1.014F;       // a frame: 3 dB a second
constexpr float kHissKept = 0.5F;
constexpr float kLeastLeft = 1e-5F;   // of the wind's power
constexpr float kAllowedExcess = 2;   // over the expected power, and still all wind
constexpr float kSteepestSlope = -8;  // 24 dB an octave
constexpr float kNoPower = 1e-30F;

float mean_bin_power(Bins bins) {
    return kernels::energy(bins) / static_cast<float>(bins.size()) + kNoPower;
}

/// The mean power of the eighth of the bins that lies just below `end`.
float power_below(Bins bins, std::size_t end) {
    return mean_bin_power(bins.subspan(end - end / 8, end / 8));
}

}  // namespace

void Finisher::listen(Bins noisy) noexcept {
    const float power = power_below(noisy, edge_);
    const bool was_silent = hiss_ <= 2 * kNoPower;  // digital silence says nothing of the hiss
    hiss_ = was_silent ? power : std::min(power, hiss_ * kHissRise);
}

bool Finisher::follow_upwards(Bins noisy, std::span<std::complex<float>> wind) const noexcept {
    // The spectrum is expected to go on falling as the wind's does over its last octave. Whatever
    // stands above that, such as a cricket, is not wind.
    const float at_edge = power_below(noisy, edge_);
    const float wind_at_edge = power_below(wind, edge_);
    // Where the edge is mostly sound, its spectrum says nothing of the wind's.
    const float edge_share = std::min(std::sqrt(wind_at_edge / at_edge), 1.0F);
    const float share = edge_share * std::clamp(2.5F * edge_share - 1, 0.0F, 1.0F);
    if (share == 0) {
        std::ranges::fill(wind.subspan(edge_), 0.0F);
        return false;
    }
    const float slope =
        std::clamp(std::log2(wind_at_edge / power_below(wind, edge_ / 2)), kSteepestSlope, 0.0F);
    for (std::size_t first = edge_; first < noisy.size(); first += kFinishedBins) {
        const Bins band = noisy.subspan(first, std::min(kFinishedBins, noisy.size() - first));
        const float expected =
            at_edge * std::pow(static_cast<float>(first) / static_cast<float>(edge_), slope);
        const float gain = share * std::min(kAllowedExcess * expected / mean_bin_power(band), 1.0F);
        std::ranges::transform(band, &wind[first], [=](std::complex<float> x) { return gain * x; });
    }
    return true;
}

void Finisher::finish(Bins noisy, std::span<std::complex<float>> wind) const noexcept {
    const std::size_t windy_bins = follow_upwards(noisy, wind) ? noisy.size() : edge_;
    for (std::size_t first = 0; first < windy_bins; first += kFinishedBins) {
        const std::size_t end = std::min(first + kFinishedBins, noisy.size());
        float left = 0;
        float removed = kNoPower;
        for (std::size_t bin = first; bin < end; ++bin) {
            left += std::norm(noisy[bin] - wind[bin]);
            removed += std::norm(wind[bin]);
        }
        const float floor =
            std::max(kHissKept * hiss_ * static_cast<float>(end - first), kLeastLeft * removed);
        if (left < floor) {
            const float given_back =
                std::min((std::sqrt(floor) - std::sqrt(left)) / std::sqrt(removed), 1.0F);
            for (std::size_t bin = first; bin < end; ++bin) {
                wind[bin] *= 1 - given_back;
            }
        }
    }
}

}  // namespace leeward
