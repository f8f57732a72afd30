#include "asr/masking.h"

#include <stdexcept>

#include "dsp/full_scale.h"
#include "noise/mixer.h"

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

void add_mask(const Mask& mask, ConstMatrixView speech_mel, std::uint64_t seed, MatrixView audio) {
    const float gain = noise_gain(speech_power(speech_mel), mask.power, mask.snr_db);
    std::vector<float> noise(audio.columns);
    looped(mask.noise, seed)->render(noise);
    for (std::size_t row = 0; row < audio.rows; ++row) {
        std::ranges::transform(audio[row], noise, audio[row].begin(),
                               [=](float x, float m) { return x + gain * m; });
    }
}

std::vector<Matrix> treated_features(const Treatment& treatment, const WindRemover& remove_wind,
                                     std::span<const float> samples, ConstMatrixView mel,
                                     std::uint64_t seed, std::size_t draws) {
    if (treatment.removes_wind) {
        const Matrix calm = remove_wind(samples);
        return treated_features({.mask = treatment.mask}, remove_wind, calm[0],
                                mel_powers(calm[0]).view(), seed, draws);
    }
    if (!treatment.mask) {
        return {cepstral_features(mel)};
    }
    std::vector<Matrix> features;
    Matrix masked(1, samples.size());
    for (std::size_t draw = 0; draw < draws; ++draw) {
        std::ranges::copy(samples, masked[0].begin());
        add_mask(*treatment.mask, mel, derive_seed(seed, std::to_string(draw)), masked.view());
        features.push_back(cepstral_features(mel_powers(masked[0]).view()));
    }
    return features;
}

}  // namespace leeward::asr
