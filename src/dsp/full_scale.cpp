#include "dsp/full_scale.h"

#include <algorithm>
#include <cmath>

#include "dsp/levels.h"

namespace leeward {
namespace {

constexpr float kKnee = 0.9F;

}  // namespace

void fit_to_integers(std::span<const float> input, std::span<float> output, int bits) {
    const float steps = std::ldexp(1.0F, std::min(bits, 24) - 1);  // a float holds no more
    if (std::ranges::count_if(output, [](float y) { return std::abs(y) > kKnee; }) > 0) {
        for (std::size_t i = 0; i < output.size(); ++i) {
            const float knee = std::clamp(std::abs(input[i]), kKnee, 1.0F);
            if (const float excess = std::abs(output[i]) - knee; excess > 0) {
                const float room = 1 - knee;
                output[i] = std::copysign(knee + room * excess / (room + excess), output[i]);
            }
            output[i] = std::min(output[i], 1 - 1 / steps);
        }
    }
    if (bits <= 24) {
        for (float& y : output) {
            // Adding 1.5 * 2^52 pushes the fraction out of a double: a rounding that vectorises.
            y = static_cast<float>(static_cast<double>(y * steps) + 0x1.8p52 - 0x1.8p52) / steps;
        }
    }
}

std::vector<std::int16_t> as_16_bits(std::span<const float> samples) {
    std::vector<std::int16_t> rounded(samples.size());
    const float scale = 32767 / std::max(peak(as_row(samples)), 1e-20F);
    std::ranges::transform(samples, rounded.begin(), [=](float x) {
        return static_cast<std::int16_t>(x * scale + std::copysign(0.5F, x));
    });
    return rounded;
}

}  // namespace leeward
