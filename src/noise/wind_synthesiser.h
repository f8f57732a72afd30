#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "dsp/filters.h"
#include "dsp/random.h"
#include "noise/noise_source.h"

namespace leeward {

/// Wind as a microphone records it. The seed chooses the weather and the microphone.
///
/// One air speed U(t), relative to its median, drives everything. Eddies pass faster and press
/// harder as U rises, so each layer of noise has a level and a cut-off that are powers of U. The
/// sum passes through a capsule that may saturate, and through a random frequency response.
class WindSynthesiser final : public NoiseSource {
public:
    WindSynthesiser(int sample_rate, std::uint64_t seed);
    void render(std::span<float> samples) override;

private:
    /// A smooth Gaussian process with a given time scale and deviation, sampled once a tick.
    class Drift {
    public:
        Drift(float seconds, float deviation, Random& random);
        float next(Random& random);

    private:
        float pole_;
        float deviation_;
        float rough_;
        float smooth_;
    };

    /// Low-passed noise. Frequencies are in cycles per sample, at the median air speed.
    struct Layer {
        float knee;                  ///< The spectrum falls by 6 dB an octave from here,
        std::vector<float> corners;  ///< and by 12 dB more from each of these.
        float q;
        float level_exponent;  ///< Amplitude follows U to this power,
        float width_exponent;  ///< and the frequencies follow it to this one.
        float impulse_chance;  ///< Per sample. 0 gives continuous noise; else crackle.
        Drift flutter;         ///< Log amplitude of the smallest eddies.
        float level = 1;
        float gain = 0;
        float gain_step = 0;
        float impulse_chance_now = 0;
        OnePole knee_filter{};
        std::array<TwoPole, 3> corner_filters{};

        void tune(float log_speed);
        float next(Random& random);
    };

    struct Resonance {
        TwoPole filter;
        float boost;
    };

    void draw_weather();
    void draw_layers();
    void draw_microphone();
    void add_layer(Layer layer, float level_db);
    void tick();
    void through_microphone(std::span<float> samples);

    float sample_rate_;
    int tick_samples_;
    int samples_to_tick_ = 0;
    Random random_;
    std::vector<Drift> gusts_;  ///< Their sum is log U.
    std::vector<Layer> layers_;
    float saturation_ = 0;  ///< The capsule's ceiling; 0 for none.
    float asymmetry_ = 1;   ///< The negative ceiling, as a share of the positive one.
    TwoPole low_cut_;
    std::vector<Resonance> resonances_;
};

}  // namespace leeward
