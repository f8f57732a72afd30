#include "nnsc/separation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "dsp/decibels.h"
#include "dsp/kernels.h"

namespace leeward::nnsc {
namespace {

constexpr std::size_t kHarmonicAtoms = 64;
constexpr double kLowestPitchHz = 85;
constexpr double kHighestPitchHz = 340;
constexpr double kFreeAtomsFromHz = 300;
constexpr float kMaskExponent = 1.8F;
constexpr float kWindWeight = 0.7F;
constexpr std::size_t kDetectorFrames = 40;  // to each side
constexpr double kCalmDb = -32;
constexpr double kWindyDb = -24;

/// A block as the solver sees it.
struct Block {
    Matrix power;   ///< |STFT|^2
    Matrix signal;  ///< Equation 2. Empty if the block is silent.

    Block(ConstSpectra noisy, float gamma) : power(noisy.rows, noisy.columns) {
        for (std::size_t t = 0; t < noisy.rows; ++t) {
            kernels::squared_magnitudes(noisy[t], power[t]);
        }
        const double mean = std::reduce(power.values().begin(), power.values().end(), 0.0) /
                            static_cast<double>(noisy.rows);
        if (mean > 1e-25) {
            signal = power;
            compress(signal.view(), mean, gamma);
        }
    }
};

/// Random atoms and code, with the wind's atoms after `speech_atoms` others.
Factors random_start(const Separator& separator, std::size_t speech_atoms, std::size_t frames) {
    Random random(separator.seed);
    const ConstMatrixView wind = separator.wind_atoms.view();
    const std::size_t all = speech_atoms + wind.columns;
    Factors factors{random_matrix(wind.rows, all, random), random_matrix(frames, all, random)};
    copy(wind, factors.atoms.view().column_range(speech_atoms, wind.columns));
    return factors;
}

std::vector<float> sparsities(const Separator& separator, std::size_t speech_atoms,
                              float default_speech_sparsity) {
    std::vector<float> sparsity(
        speech_atoms, separator.options.speech_sparsity.value_or(default_speech_sparsity));
    sparsity.resize(speech_atoms + separator.wind_atoms.columns(),
                    separator.options.wind_sparsity.value_or(0));
    return sparsity;
}

StoppingRule stopping_rule(const SeparationOptions& options, const StoppingRule& defaults) {
    return {options.iterations.value_or(defaults.iterations),
            options.tolerance.value_or(defaults.tolerance)};
}

/// Rises steeply to 1 at `corner_hz`.
float rise(double hz, double corner_hz) {
    const double square = std::min(hz * hz / (corner_hz * corner_hz), 1.0);
    return static_cast<float>(square * square + 1e-4);
}

/// One comb for each pitch, with teeth as wide as the window's main lobe and a voice's tilt.
void draw_harmonics(MatrixView atoms, double bin_hz) {
    for (std::size_t atom = 0; atom < atoms.columns; ++atom) {
        const double position = static_cast<double>(atom) / static_cast<double>(atoms.columns - 1);
        const double pitch_hz =
            kLowestPitchHz * std::pow(kHighestPitchHz / kLowestPitchHz, position);
        for (std::size_t bin = 0; bin < atoms.rows; ++bin) {
            const double hz = static_cast<double>(bin) * bin_hz;
            const double bins_off =
                (hz - std::max(std::round(hz / pitch_hz), 1.0) * pitch_hz) / bin_hz;
            const double tooth = std::exp(-bins_off * bins_off / 2) + 0.02;
            atoms[bin][atom] =
                static_cast<float>(tooth / (1 + hz / 800)) * rise(hz, 0.8 * pitch_hz);
        }
    }
}

/// From 0 in calm air to 1, for each frame. The wind's atoms explain a little of any sound, but
/// only real wind fills whole frames; so the evidence is the wind in frames that are mostly wind,
/// as a share of all the sound nearby.
std::vector<float> windiness(ConstMatrixView power, ConstMatrixView mask) {
    std::vector<double> sound(power.rows + 1);  // running sums
    std::vector<double> evidence(power.rows + 1);
    for (std::size_t t = 0; t < power.rows; ++t) {
        const float all = std::reduce(power[t].begin(), power[t].end());
        const float wind =
            std::transform_reduce(power[t].begin(), power[t].end(), mask[t].begin(), 0.0F);
        sound[t + 1] = sound[t] + all;
        evidence[t + 1] = evidence[t] + (wind > 0.6F * all ? wind : 0);
    }
    std::vector<float> result(power.rows);
    for (std::size_t t = 0; t < power.rows; ++t) {
        const std::size_t from = t - std::min(t, kDetectorFrames);
        const std::size_t to = std::min(t + kDetectorFrames + 1, power.rows);
        const double db =
            db_from_power((evidence[to] - evidence[from]) / (sound[to] - sound[from] + 1e-30));
        result[t] = static_cast<float>(std::clamp((db - kCalmDb) / (kWindyDb - kCalmDb), 0.0, 1.0));
    }
    return result;
}

}  // namespace

void Separator::as_printed(ConstSpectra noisy, Spectra wind) const {
    const Block block(noisy, gamma);
    if (block.signal.rows() == 0) {
        return;
    }
    const std::size_t speech_atoms = options.speech_atoms.value_or(64);
    Factors factors = random_start(*this, speech_atoms, noisy.rows);
    normalise_columns(factors.atoms.view());
    solve(block.signal.view(), {speech_atoms, sparsities(*this, speech_atoms, 0.02F)},
          stopping_rule(options, {}), factors);

    // (speech / signal)^(1 / gamma) is the gain that gives the noisy bin the speech's magnitude.
    Matrix gain = reconstruct(factors, 0, speech_atoms);  // (9)
    std::ranges::transform(
        gain.values(), block.signal.values(), gain.values().begin(),
        [](float speech, float signal) { return signal > 0 ? speech / signal : 0; });
    kernels::raise(gain.values(), 1, 1 / gamma);
    for (std::size_t t = 0; t < noisy.rows; ++t) {
        for (std::size_t bin = 0; bin < noisy.columns; ++bin) {
            wind[t][bin] = noisy[t][bin] * (1 - gain[t][bin]);
        }
    }
}

void Separator::tuned(ConstSpectra noisy, Spectra wind) const {
    const Block block(noisy, gamma);
    if (block.signal.rows() == 0) {
        return;
    }
    const std::size_t free_atoms = options.speech_atoms.value_or(8);
    const std::size_t speech_atoms = free_atoms + kHarmonicAtoms;
    Factors factors = random_start(*this, speech_atoms, noisy.rows);
    for (std::size_t bin = 0; bin < noisy.columns; ++bin) {
        for (float& value : factors.atoms[bin].first(free_atoms)) {
            value *= rise(static_cast<double>(bin) * bin_hz, kFreeAtomsFromHz);
        }
    }
    draw_harmonics(factors.atoms.view().column_range(free_atoms, kHarmonicAtoms), bin_hz);
    normalise_columns(factors.atoms.view());
    solve(block.signal.view(), {free_atoms, sparsities(*this, speech_atoms, 0.05F)},
          stopping_rule(options, {.iterations = 40}), factors);

    // mask = wind^p / (wind^p + speech^p)
    Matrix mask = reconstruct(factors, 0, speech_atoms);
    const Matrix wind_part = reconstruct(factors, speech_atoms, wind_atoms.columns());
    std::ranges::transform(mask.values(), wind_part.values(), mask.values().begin(),
                           std::divides());
    kernels::raise(mask.values(), 1, kMaskExponent);
    for (float& value : mask.values()) {
        value = kWindWeight / (kWindWeight + value);
    }

    const std::vector<float> windy = windiness(block.power.view(), mask.view());
    for (std::size_t t = 0; t < noisy.rows; ++t) {
        for (std::size_t bin = 0; bin < noisy.columns; ++bin) {
            wind[t][bin] = noisy[t][bin] * (windy[t] * mask[t][bin]);
        }
    }
}

}  // namespace leeward::nnsc
