#pragma once

#include <memory>
#include <vector>

#include "dsp/audio_processor.h"
#include "noise/noise_source.h"

namespace leeward {

struct MixGains {
    float signal = 1;
    float noise = 1;
};

/// output = gains.signal * input + gains.noise * noise, with one source for each channel.
class Mixer final : public AudioProcessor {
public:
    Mixer(std::vector<std::unique_ptr<NoiseSource>> noises, MixGains gains, Sink sink);

    void push(ConstMatrixView audio) override;
    void finish() override {}

private:
    std::vector<std::unique_ptr<NoiseSource>> noises_;
    MixGains gains_;
    Sink sink_;
};

/// The gain that puts a noise `snr_db` below a signal, given the energy of each over the same span.
float noise_gain(double signal_energy, double noise_energy, double snr_db);

}  // namespace leeward
