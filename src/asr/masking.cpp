#include "asr/masking.h"

#include <stdexcept>

#include "dsp/full_scale.h"
#include "noise/mixer.h"
#include "wind/cleaner.h"
#include "wind/network_method.h"

namespace leeward::asr {

Mask make_mask(std::span<const float> noise, float snr_db) {
    const auto integers =
        as_16_bits(noise.first(std::min(noise.size(), kMaskSeconds * kSampleRate)));
    const auto rounded = std::make_shared<std::vector<float>>(integers.begin(), integers.end());
    const double power = mean_power(mel_powers(*rounded).view());
    if (power == 0) {
        throw std::runtime_error("is silent or too short, so it cannot be a mask");
    }
    return {rounded, power, snr_db};
}

std::vector<Matrix> treated_features(const Treatment& treatment, std::span<const float> samples,
                                     ConstMatrixView mel, std::uint64_t seed, std::size_t draws) {
    if (treatment.removes_wind) {
        const Matrix calm = clean(make_network_method(false), as_row(samples), kSampleRate);
        return treated_features({.mask = treatment.mask}, calm[0], mel_powers(calm[0]).view(), seed,
                                draws);
    }
    if (!treatment.mask) {
        return {cepstral_features(mel)};
    }
    const Mask& mask = *treatment.mask;
    const float gain = noise_gain(speech_power(mel), mask.power, mask.snr_db);
    std::vector<Matrix> features;
    std::vector<float> masked(samples.size());
    for (std::size_t draw = 0; draw < draws; ++draw) {
        looped(mask.noise, derive_seed(seed, std::to_string(draw)))->render(masked);
        std::ranges::transform(samples, masked, masked.begin(),
                               [=](float x, float m) { return x + gain * m; });
        features.push_back(cepstral_features(mel_powers(masked).view()));
    }
    return features;
}

}  // namespace leeward::asr
