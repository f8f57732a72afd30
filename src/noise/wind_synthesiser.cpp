#include "noise/wind_synthesiser.h"

#include <cmath>
#include <utility>

#include "dsp/decibels.h"

namespace leeward {
namespace {

constexpr float kTickSeconds = 0.002F;
/// Leaves room for gusts: the median wind has this RMS before the microphone.
constexpr float kOutputLevel = 0.03F;

}  // namespace

WindSynthesiser::Drift::Drift(float seconds, float deviation, Random& random)
    : pole_(std::exp(-2 * kTickSeconds / seconds)),
      deviation_(deviation),
      rough_(random.normal()),
      smooth_((rough_ + random.normal()) / 2) {}

float WindSynthesiser::Drift::next(Random& random) {
    // An Ornstein-Uhlenbeck process of unit variance, smoothed by a second equal pole p, which
    // leaves a variance of (1 + p^2) / (1 + p)^2.
    rough_ = pole_ * rough_ + std::sqrt(1 - pole_ * pole_) * random.normal();
    smooth_ += (1 - pole_) * (rough_ - smooth_);
    return deviation_ * smooth_ * (1 + pole_) / std::sqrt(1 + pole_ * pole_);
}

void WindSynthesiser::Layer::tune(float log_speed) {
    const float width = std::exp(width_exponent * log_speed);
    knee_filter.tune(knee * std::sqrt(width));
    for (std::size_t i = 0; i < corners.size(); ++i) {
        corner_filters.at(i).tune(corners[i] * width, q);
    }
    impulse_chance_now = impulse_chance * std::exp(5 * log_speed);
}

float WindSynthesiser::Layer::next(Random& random) {
    float x = random.uniform(-1, 1);
    if (impulse_chance > 0) {
        x = random.chance(impulse_chance_now) ? x * x * x : 0;
        x += 1e-12F;  // keeps the filters clear of slow denormal numbers between impulses
    }
    x = knee_filter.low(x);
    for (std::size_t i = 0; i < corners.size(); ++i) {
        x = corner_filters[i](x).low;
    }
    return x;
}

WindSynthesiser::WindSynthesiser(int sample_rate, std::uint64_t seed)
    : sample_rate_(static_cast<float>(sample_rate)),
      tick_samples_(static_cast<int>(std::lround(sample_rate_ * kTickSeconds))),
      random_(seed) {
    draw_weather();
    draw_microphone();
    draw_layers();
}

void WindSynthesiser::draw_weather() {
    const float gustiness = random_.log_uniform(0.07F, 0.38F);
    for (const float seconds : {4.0F, 0.9F, 0.2F}) {
        const float scale = seconds * random_.log_uniform(0.5F, 2);
        gusts_.emplace_back(scale, gustiness * random_.uniform(0.4F, 1.4F), random_);
    }
    // Even a steady wind buffets.
    const float scale = random_.log_uniform(0.02F, 0.08F);
    gusts_.emplace_back(scale, random_.uniform(0.06F, 0.2F), random_);
}

void WindSynthesiser::draw_microphone() {
    if (random_.chance(0.25F)) {
        saturation_ = random_.log_uniform(0.8F, 5);
        asymmetry_ = random_.log_uniform(0.5F, 1);
    }
    const float low_cut_hz = random_.log_uniform(8, 220);
    low_cut_.tune(low_cut_hz / sample_rate_, random_.uniform(0.35F, 1));
    const auto add_resonance = [&](float hz, float q, float db) {
        Resonance resonance{{}, amplitude_from_db(db) - 1};
        resonance.filter.tune(hz / sample_rate_, q);
        resonances_.push_back(resonance);
    };
    for (int i = 0; i < 3; ++i) {
        const float hz = random_.log_uniform(50, 5000);
        const float q = random_.log_uniform(0.6F, 3);
        add_resonance(hz, q, random_.uniform(-7, 8));
    }
    if (random_.chance(0.15F)) {  // a cavity in the housing rings
        const float hz = random_.log_uniform(200, 5000);
        const float q = random_.uniform(4, 12);
        add_resonance(hz, q, random_.uniform(6, 16));
    }
}

void WindSynthesiser::draw_layers() {
    const auto frequency = [&](float low_hz, float high_hz) {
        return random_.log_uniform(low_hz, high_hz) / sample_rate_;
    };
    const auto flutter = [&](float deviation) {
        const float seconds = random_.log_uniform(0.004F, 0.03F);
        return Drift(seconds, random_.uniform(0.15F, 1) * deviation, random_);
    };

    const float corner = random_.chance(0.75F) ? frequency(100, 700) : frequency(500, 2500);
    std::vector<float> corners{corner};
    while (corners.size() < 3 && random_.chance(0.55F)) {
        corners.push_back(corners.back() * random_.log_uniform(1, 3.5F));
    }
    const float level_exponent = random_.uniform(1.3F, 2.5F);
    add_layer({.knee = corner * random_.log_uniform(0.04F, 1),
               .corners = corners,
               .q = random_.uniform(0.45F, 0.85F),
               .level_exponent = level_exponent,
               .width_exponent = random_.uniform(0.4F, 1.6F),
               .impulse_chance = 0,
               .flutter = flutter(0.5F)},
              0);
    if (random_.chance(0.5F)) {  // the flow tears at the housing's edges in the gusts
        const float level_db = random_.uniform(-48, -12);
        add_layer({.knee = frequency(200, 2500),
                   .corners = {frequency(1000, 8000)},
                   .q = 0.6F,
                   .level_exponent = level_exponent + random_.uniform(0.5F, 2),
                   .width_exponent = random_.uniform(0.3F, 1),
                   .impulse_chance = 0,
                   .flutter = flutter(0.9F)},
                  level_db);
    }
    if (random_.chance(0.2F)) {  // the diaphragm crackles
        const float level_db = random_.uniform(-38, -14);
        add_layer({.knee = frequency(150, 3000),
                   .corners = {frequency(1000, 8000)},
                   .q = random_.uniform(0.6F, 2),
                   .level_exponent = 1,
                   .width_exponent = 0.3F,
                   .impulse_chance = frequency(8, 150),
                   .flutter = flutter(0.9F)},
                  level_db);
    }
}

void WindSynthesiser::add_layer(Layer layer, float level_db) {
    // The filters' power gain is the energy of their impulse response.
    layer.tune(0);
    Layer probe = layer;
    double energy = 0;
    for (int i = 0; i < 50 * tick_samples_; ++i) {
        float x = probe.knee_filter.low(i == 0 ? 1 : 1e-12F);
        for (std::size_t j = 0; j < probe.corners.size(); ++j) {
            x = probe.corner_filters.at(j)(x).low;
        }
        energy += x * x;
    }
    // x uniform in (-1, 1) has a mean square of 1/3, and its cube one of 1/7.
    const double excitation = layer.impulse_chance > 0 ? layer.impulse_chance / 7 : 1.0 / 3;
    layer.level = amplitude_from_db(level_db) / static_cast<float>(std::sqrt(energy * excitation));
    layers_.push_back(std::move(layer));
}

void WindSynthesiser::tick() {
    float log_speed = 0;
    for (Drift& gust : gusts_) {
        log_speed += gust.next(random_);
    }
    if (log_speed > 0) {  // lulls go deeper than gusts go high
        log_speed = 0.8F * std::tanh(log_speed / 0.8F);
    }
    for (Layer& layer : layers_) {
        layer.tune(log_speed);
        const float log_gain = layer.level_exponent * log_speed + layer.flutter.next(random_);
        layer.gain_step =
            (layer.level * std::exp(log_gain) - layer.gain) / static_cast<float>(tick_samples_);
    }
    samples_to_tick_ = tick_samples_;
}

void WindSynthesiser::through_microphone(std::span<float> samples) {
    if (saturation_ > 0) {
        const float highest = saturation_;
        const float lowest = saturation_ * asymmetry_;
        for (float& pressure : samples) {
            const float share = pressure / (pressure > 0 ? highest : lowest);
            const float square = share * share;
            pressure /= std::sqrt(std::sqrt(1 + square * square));
        }
    }
    for (float& sample : samples) {
        float x = low_cut_(sample).high;
        for (Resonance& resonance : resonances_) {
            x += resonance.boost * resonance.filter(x).band;
        }
        sample = kOutputLevel * x;
    }
}

// In passes, since a processor cannot overlap samples that each take one long chain of steps.
void WindSynthesiser::render(std::span<float> samples) {
    for (float& sample : samples) {
        if (samples_to_tick_ == 0) {
            tick();
        }
        --samples_to_tick_;
        float pressure = 0;
        for (Layer& layer : layers_) {
            layer.gain += layer.gain_step;
            pressure += layer.gain * layer.next(random_);
        }
        sample = pressure;
    }
    through_microphone(samples);
}

}  // namespace leeward
