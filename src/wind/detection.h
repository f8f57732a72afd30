#pragma once

#include <vector>

#include "dsp/audio_processor.h"
#include "dsp/interval.h"

namespace leeward {

/// Levels are of the sound above 80 Hz, relative to the mean of all that is not wind.
struct Detection {
    struct Gust {
        Interval time;
        double level_db;
    };

    double seconds = 0;
    double level_db = 0;
    std::vector<Gust> gusts;

    double windy_seconds() const;
};

/// Gathers a cleaner's stretches into gusts.
class WindMeter {
public:
    explicit WindMeter(int sample_rate) : sample_rate_(sample_rate) {}

    void push(const Stretch& stretch);
    Detection result() const;

private:
    struct Run {
        std::size_t first;  ///< In samples.
        std::size_t end;
        double wind_energy = 0;
    };

    double sample_rate_;
    std::vector<Run> runs_;
    Energies energies_;
    std::size_t samples_ = 0;
};

}  // namespace leeward
