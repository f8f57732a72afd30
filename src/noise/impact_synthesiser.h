#pragma once

#include <array>
#include <cstdint>

#include "dsp/filters.h"
#include "dsp/random.h"
#include "noise/noise_source.h"

namespace leeward {

/// Knocks, shots, steps and hammering. The seed chooses what is struck, the room and the rhythm.
///
/// Blows come in volleys, with rests between. Each sets off three decaying noises of their own
/// colours: a short crack, the low ring of a body, and the room's echo.
class ImpactSynthesiser final : public NoiseSource {
public:
    ImpactSynthesiser(int sample_rate, std::uint64_t seed);
    void render(std::span<float> samples) override;

private:
    struct Decay {
        float strength = 0;  ///< The amplitude that a blow starts it at.
        float fade = 0;      ///< Per sample.
        float shelf = 0;     ///< The share that passes the corner.
        OnePole knee;
        TwoPole corner;
        float amplitude = 0;
    };

    void strike();

    float sample_rate_;
    Random random_;
    std::array<Decay, 3> decays_;
    float beat_seconds_;
    float rest_seconds_;
    float unevenness_;      ///< The deviation of the logs of the blows' strengths and spacing.
    float volley_goes_on_;  ///< The chance, after each blow.
    std::size_t samples_to_blow_ = 0;
};

}  // namespace leeward
