#pragma once

#include <vector>

#include "dsp/audio_processor.h"
#include "dsp/filters.h"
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

/// Finds when the wind blows, from a recording and what cleaning leaves of it.
class WindMeter {
public:
    explicit WindMeter(StreamFormat format);

    /// Both are (channels, samples).
    void push(ConstMatrixView input, ConstMatrixView cleaned);
    Detection result() const;

private:
    int sample_rate_;
    std::size_t frame_;  ///< In samples.
    std::vector<TwoPole> wind_filters_;
    std::vector<TwoPole> rest_filters_;
    std::vector<double> wind_energies_;  ///< By frame.
    double rest_energy_ = 0;
    std::size_t samples_ = 0;
};

}  // namespace leeward
