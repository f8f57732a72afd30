#include "net/encoder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "dsp/kernels.h"

namespace leeward::net {
namespace {

constexpr float kLevelDecay = 0.99501248F;  // exp(-0.005) a frame: 4.3 dB a second
constexpr float kFloor = 1e-6F;             // power, relative to the level
constexpr float kCoherenceDecay = 0.85F;
constexpr float kCoherenceFloor = 1e-4F;
constexpr float kAboveDenormals = 1e-20F;

std::size_t count_inputs(const Model& model) {
    return std::transform_reduce(model.bands.begin(), model.bands.end(), std::size_t{0},
                                 std::plus(), [](const Band& band) { return band.inputs(); });
}

}  // namespace

Encoder::Encoder(const Model& model, std::size_t channels)
    : model_(model),
      channels_(channels),
      levels_(channels),
      powers_(channels, model.bins),
      loudness_(channels, model.bins),
      phases_(channels, model.filtered_bins + 1),
      energies_(channels, model.filtered_bins),
      cross_(1, model.filtered_bins),
      compressed_(channels, model.filtered_bins),
      differences_(kPairFeatures, model.filtered_bins),
      last_phases_(1, model.filtered_bins + 1),
      features_(kMostRows, count_inputs(model)),
      pair_features_(channels == 2 ? kMostRows : 0, kPairFeatures * model.filtered_bins),
      mixer_(model) {}

void Encoder::reset() noexcept {
    std::ranges::fill(levels_, 0.0F);
    std::ranges::fill(phases_.values(), 0.0F);
    std::ranges::fill(energies_.values(), 0.0F);
    std::ranges::fill(cross_.values(), 0.0F);
}

void Encoder::describe(std::size_t channel, std::span<const std::complex<float>> frame,
                       std::span<float> features) noexcept {
    const std::span<float> power = powers_[channel];
    const std::span<float> loudness = loudness_[channel];
    kernels::squared_magnitudes(frame.first(power.size()), power);
    std::ranges::transform(power, loudness.begin(),
                           [](float p) { return std::sqrt(std::sqrt(p)); });
    const float mean_root = kernels::sum(loudness) / static_cast<float>(power.size());
    const float level = levels_[channel] =
        std::max(mean_root + 1e-7F, levels_[channel] * kLevelDecay);
    const float scale = 1 / (level * level);
    for (std::size_t bin = 0; bin < power.size(); ++bin) {
        loudness[bin] = power[bin] = power[bin] * scale * scale + kFloor;
    }
    kernels::logarithm(loudness);
    std::ranges::for_each(loudness, [](float& x) { x = x * 0.25F + 0.5F; });

    const std::span<std::complex<float>> phases = phases_[channel];
    const std::span<std::complex<float>> last = last_phases_[0];
    for (std::size_t bin = 0; bin < phases.size(); ++bin) {
        // In one hop, the centre frequency of an odd bin makes an odd number of half turns.
        last[bin] = bin % 2 == 0 ? phases[bin] : -phases[bin];
        phases[bin] = frame[bin] * (scale / std::sqrt(power[bin]));
    }

    float* out = features.data();
    for (const Band& band : model_.bands) {
        out = std::copy_n(&loudness[band.first_seen], band.bins_seen, out);
        if (!band.filtered) {
            continue;
        }
        for (std::size_t i = 0; i < band.bins; ++i) {
            const std::size_t bin = band.first + i;
            const std::complex<float> advance = phases[bin] * std::conj(last[bin]);
            const std::complex<float> step = phases[bin] * std::conj(phases[bin + 1]);
            out[i] = advance.real();
            out[band.bins + i] = advance.imag();
            out[2 * band.bins + i] = step.real();
            out[3 * band.bins + i] = step.imag();
        }
        out += kPhaseFeatures * band.bins;
    }
}

void Encoder::compare(MatrixView features) noexcept {
    // Short loops over all the bins, which the compiler vectorises. Two copies of one channel give
    // exact zeros, since the 8-bit layers would magnify a rounding error.
    const std::size_t bins = model_.filtered_bins;
    for (std::size_t channel = 0; channel < 2; ++channel) {
        for (std::size_t bin = 0; bin < bins; ++bin) {
            const auto value = phases_[channel][bin] * std::sqrt(std::sqrt(powers_[channel][bin]));
            compressed_[channel][bin] = value;
            energies_[channel][bin] =
                kCoherenceDecay * energies_[channel][bin] + std::norm(value) + kAboveDenormals;
        }
    }
    for (std::size_t bin = 0; bin < bins; ++bin) {
        cross_[0][bin] = kCoherenceDecay * cross_[0][bin] +
                         compressed_[0][bin] * std::conj(compressed_[1][bin]) +
                         std::complex(kAboveDenormals, kAboveDenormals);
    }
    const MatrixView values = differences_.view();
    const float level_ratio = std::log(levels_[1] / levels_[0]);
    for (std::size_t bin = 0; bin < bins; ++bin) {
        const float ratio = loudness_[1][bin] - loudness_[0][bin] + level_ratio;
        values[0][bin] = std::min(std::max(ratio, -3.0F), 3.0F);
    }
    for (std::size_t bin = 0; bin < bins; ++bin) {
        const std::complex<float> first = phases_[0][bin];
        const std::complex<float> second = phases_[1][bin];
        values[1][bin] = std::norm(first - second) / 2;
        values[2][bin] = (first * std::conj(second)).imag();
    }
    for (std::size_t bin = 0; bin < bins; ++bin) {
        const float length = std::sqrt((energies_[0][bin] + kCoherenceFloor) *
                                       (energies_[1][bin] + kCoherenceFloor));
        values[3][bin] = 1 - (cross_[0][bin].real() + kCoherenceFloor) / length;
        values[4][bin] = cross_[0][bin].imag() / length;
    }
    for (std::size_t bin = 0; bin < bins; ++bin) {
        const std::complex<float> coherence(1 - values[3][bin], values[4][bin]);
        values[5][bin] = std::sqrt(1 - std::norm(coherence) + 0.0025F) - std::sqrt(0.0025F);
    }

    // Seen from the second channel, the ratio and the angles are reversed.
    constexpr std::array<float, kPairFeatures> kMirror{-1, 1, -1, 1, -1, 1};
    std::size_t column = 0;
    for (const Band& band : std::span(model_.bands).first(model_.pair_encoders.size())) {
        for (std::size_t kind = 0; kind < kPairFeatures; ++kind) {
            for (const float value : values[kind].subspan(band.first, band.bins)) {
                features[0][column] = value;
                features[1][column++] = value * kMirror[kind];
            }
        }
    }
}

void Encoder::encode(ConstSpectra noisy, MatrixView activations) noexcept {
    for (std::size_t row = 0; row < noisy.rows; ++row) {
        describe(row % channels_, noisy[row], features_[row]);
        if (row % channels_ == 1) {
            compare(pair_features_.view().row_range(row - 1, 2));
        }
    }
    std::size_t first = 0;
    for (std::size_t i = 0; i < model_.bands.size(); ++i) {
        const Band& band = model_.bands[i];
        const MatrixView out = activations.column_range(i * model_.width, model_.width);
        const MatrixView features = features_.view().row_range(0, noisy.rows);
        kernels::dense(model_.encoders[i], features.column_range(first, band.inputs()), out);
        first += band.inputs();
        if (band.filtered && channels_ == 2) {
            const MatrixView differences = pair_features_.view().row_range(0, noisy.rows);
            kernels::add_dense(
                model_.pair_encoders[i],
                differences.column_range(kPairFeatures * band.first, kPairFeatures * band.bins),
                out);
        }
    }
    mixer_.mix(model_.entry, activations);
}

}  // namespace leeward::net
