#include "asr/conditions.h"

#include <cmath>
#include <tuple>

#include "asr/filterbank.h"
#include "dsp/filters.h"
#include "dsp/levels.h"
#include "noise/impact_synthesiser.h"
#include "noise/mixer.h"
#include "noise/wind_synthesiser.h"

namespace leeward::asr {
namespace {

/// Rumble below this does not count towards the level of a noise.
constexpr float kAudibleHz = 80;

double audible_energy(std::span<const float> samples) {
    TwoPole filter;
    filter.tune(kAudibleHz / kSampleRate, 0.7F);
    double total = 0;
    for (const float x : samples) {
        const float high = filter(x).high;
        total += high * high;
    }
    return total;
}

/// Gives white noise a random spectrum: two falls and a resonance.
void colour(std::span<float> noise, Random& random) {
    OnePole knee;
    TwoPole corner;
    TwoPole resonance;
    knee.tune(random.log_uniform(40, 4000) / kSampleRate);
    corner.tune(random.log_uniform(150, 6000) / kSampleRate, 0.7F);
    resonance.tune(random.log_uniform(100, 4000) / kSampleRate, random.uniform(0.7F, 4));
    const float shelf = random.log_uniform(0.05F, 1);
    const float boost = random.uniform(-0.5F, 2);
    for (float& x : noise) {
        x = knee.low(x);
        x = std::lerp(corner(x).low, x, shelf);
        x += boost * resonance(x).band;
    }
}

/// Returns the range of signal-to-noise ratios in dB.
std::pair<float, float> render(std::span<float> noise, Condition condition, const Talkers& recorded,
                               Random& random) {
    const auto seed = [&] { return random.below(~std::size_t{0}); };
    for (const auto& [kind, lowest, highest] : {std::tuple(Condition::kTalker, 8, 24),
                                                {Condition::kLoudTalker, 6, 18},
                                                {Condition::kFaintTalker, 14, 28},
                                                {Condition::kSounds, 0, 20}}) {
        if (condition == kind) {
            recorded(seed())->render(noise);
            return {lowest, highest};
        }
    }
    if (condition == Condition::kWind) {
        WindSynthesiser(kSampleRate, seed()).render(noise);
        return {-6, 12};
    }
    if (condition == Condition::kImpacts) {
        ImpactSynthesiser(kSampleRate, seed()).render(noise);
        return {-2, 16};
    }
    if (random.chance(0.2F)) {
        babble(recorded, seed())->render(noise);
        return {5, 20};
    }
    std::ranges::generate(noise, [&] { return random.uniform(-1, 1); });
    colour(noise, random);
    return {0, 18};
}

}  // namespace

void corrupt(std::span<float> samples, Condition condition, const Talkers& recorded,
             std::uint64_t seed) {
    if (condition == Condition::kAsRecorded) {
        return;
    }
    Random random(seed);
    std::vector<float> noise(samples.size());
    const auto [lowest, highest] = render(noise, condition, recorded, random);
    const float gain = noise_gain(audible_energy(samples), audible_energy(noise) + 1e-20,
                                  random.uniform(lowest, highest));
    std::ranges::transform(samples, noise, samples.begin(),
                           [=](float x, float n) { return x + gain * n; });
}

}  // namespace leeward::asr
