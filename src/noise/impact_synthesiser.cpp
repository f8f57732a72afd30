#include "noise/impact_synthesiser.h"

#include <cmath>

namespace leeward {

ImpactSynthesiser::ImpactSynthesiser(int sample_rate, std::uint64_t seed)
    : sample_rate_(static_cast<float>(sample_rate)),
      random_(seed),
      beat_seconds_(random_.log_uniform(0.07F, 0.6F)),
      rest_seconds_(random_.log_uniform(0.3F, 2)),
      unevenness_(random_.log_uniform(0.03F, 0.6F)),
      volley_goes_on_(random_.uniform(0.4F, 0.92F)) {
    struct Range {
        float low;
        float high;
    };
    struct Ranges {
        Range seconds;  ///< To fall by a factor of e.
        Range hz;
        Range energy;
    };
    constexpr std::array<Ranges, 3> kRanges{{{{0.002F, 0.03F}, {500, 7000}, {0.003F, 1}},
                                             {{0.015F, 0.12F}, {70, 1200}, {0.1F, 1}},
                                             {{0.08F, 0.4F}, {150, 3000}, {0.001F, 0.2F}}}};
    const auto draw = [&](Range range) { return random_.log_uniform(range.low, range.high); };
    for (std::size_t i = 0; i < decays_.size(); ++i) {
        Decay& decay = decays_[i];
        const float seconds = draw(kRanges[i].seconds);
        const float hz = draw(kRanges[i].hz);
        // Noise has an energy in proportion to its length and its bandwidth.
        decay.strength = std::sqrt(draw(kRanges[i].energy) / (seconds * hz));
        decay.fade = std::exp(-1 / (seconds * sample_rate_));
        decay.shelf = draw({0.02F, 1});
        decay.knee.tune(hz * draw({0.7F, 4}) / sample_rate_);
        decay.corner.tune(hz / sample_rate_, draw({0.6F, 3}));
    }
}

void ImpactSynthesiser::strike() {
    const float force = std::exp(unevenness_ * random_.normal());
    for (Decay& decay : decays_) {
        decay.amplitude = std::hypot(decay.amplitude, force * decay.strength);
    }
    float seconds = beat_seconds_ * std::exp(unevenness_ * random_.normal());
    if (!random_.chance(volley_goes_on_)) {
        seconds += rest_seconds_ * random_.uniform(0.3F, 1.7F);
    }
    samples_to_blow_ = 1 + static_cast<std::size_t>(seconds * sample_rate_);
}

void ImpactSynthesiser::render(std::span<float> samples) {
    constexpr float kFaintest = 1e-7F;  // clear of the slow denormals
    for (float& sample : samples) {
        if (samples_to_blow_ == 0) {
            strike();
        }
        --samples_to_blow_;
        sample = 0;
        for (Decay& decay : decays_) {
            decay.amplitude = std::max(decay.amplitude * decay.fade, kFaintest);
            const float x = decay.knee.low(decay.amplitude * random_.uniform(-1, 1));
            const float low = decay.corner(x).low;
            sample += low + decay.shelf * (x - low);
        }
    }
}

}  // namespace leeward
