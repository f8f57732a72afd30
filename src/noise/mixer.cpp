#include "noise/mixer.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "dsp/decibels.h"

namespace leeward {

Mixer::Mixer(std::vector<std::unique_ptr<NoiseSource>> noises, MixGains gains, Sink sink)
    : noises_(std::move(noises)), gains_(gains), sink_(std::move(sink)) {}

void Mixer::push(ConstMatrixView audio) {
    Matrix mixed(audio.rows, audio.columns);
    tbb::parallel_for(std::size_t{0}, audio.rows, [&](std::size_t channel) {
        noises_.at(channel)->render(mixed[channel]);
        std::ranges::transform(
            audio[channel], mixed[channel], mixed[channel].begin(),
            [this](float x, float noise) { return gains_.signal * x + gains_.noise * noise; });
    });
    sink_({audio, mixed.view()});
}

float noise_gain(double signal_energy, double noise_energy, double snr_db) {
    return static_cast<float>(std::sqrt(signal_energy / noise_energy / power_from_db(snr_db)));
}

}  // namespace leeward
