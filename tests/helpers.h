#pragma once

#include <cmath>
#include <fstream>
#include <numbers>
#include <sstream>
#include <string>

#include "dsp/decibels.h"
#include "dsp/levels.h"
#include "dsp/random.h"
#include "noise/wind_synthesiser.h"

namespace leeward::test {

inline Matrix gaussian(std::size_t rows, std::size_t columns, std::uint64_t seed) {
    Random random(seed);
    Matrix matrix(rows, columns);
    for (float& value : matrix.values()) {
        value = random.normal();
    }
    return matrix;
}

inline double snr_db(std::span<const float> wanted, std::span<const float> got) {
    double error = 1e-30;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        error += std::pow(static_cast<double>(wanted[i]) - got[i], 2);
    }
    return db_from_power(energy(wanted) / error);
}

/// Harmonics of a gliding pitch, in syllables.
inline Matrix voice(int rate, double seconds) {
    Matrix audio(1, static_cast<std::size_t>(seconds * rate));
    for (std::size_t i = 0; i < audio.columns(); ++i) {
        const double time = static_cast<double>(i) / rate;
        const double phase = 2 * std::numbers::pi * (170 * time + 4 * std::sin(5 * time));
        double sum = 0;
        for (int harmonic = 1; harmonic <= 8; ++harmonic) {
            sum += std::sin(harmonic * phase) / harmonic;
        }
        audio[0][i] = static_cast<float>(0.05 * sum * std::max(0.0, std::sin(13 * time) + 0.4));
    }
    return audio;
}

inline Matrix with_wind(Matrix audio, int rate, std::uint64_t seed = 0) {
    std::vector<float> wind(audio.columns());
    WindSynthesiser(rate, seed).render(wind);
    for (std::size_t i = 0; i < wind.size(); ++i) {
        audio[0][i] += 2 * wind[i];
    }
    return audio;
}

inline std::string fixture(const std::string& name) {
    std::ostringstream bytes;
    bytes << std::ifstream(FIXTURES + name, std::ios::binary).rdbuf();
    return bytes.str();
}

}  // namespace leeward::test
