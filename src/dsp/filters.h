#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace leeward {

/// The gain of a trapezoidal integrator, tan(pi f / rate). Filters built on it stay stable while
/// their cut-off moves. `frequency` is in cycles per sample.
inline float integrator_gain(float frequency) {
    return std::tan(std::numbers::pi_v<float> * std::min(frequency, 0.45F));
}

/// First-order low-pass filter.
class OnePole {
public:
    void tune(float frequency) {
        const float g = integrator_gain(frequency);
        gain_ = g / (1 + g);
    }

    float low(float x) {
        const float step = (x - state_) * gain_;
        const float y = state_ + step;
        state_ = y + step;
        return y;
    }

private:
    float gain_ = 0;
    float state_ = 0;
};

/// Second-order state-variable filter.
class TwoPole {
public:
    struct Outputs {
        float low;
        float band;  ///< Unit gain at the centre frequency.
        float high;
    };

    void tune(float frequency, float q) {
        gain_ = integrator_gain(frequency);
        damping_ = 1 / q;
        scale_ = 1 / (1 + gain_ * (gain_ + damping_));
    }

    Outputs operator()(float x) {
        const float high = (x - (damping_ + gain_) * band_state_ - low_state_) * scale_;
        const float band = gain_ * high + band_state_;
        const float low = gain_ * band + low_state_;
        band_state_ = band + gain_ * high;
        low_state_ = low + gain_ * band;
        return {low, band * damping_, high};
    }

private:
    float gain_ = 0;
    float damping_ = 1;
    float scale_ = 1;
    float band_state_ = 0;
    float low_state_ = 0;
};

}  // namespace leeward
