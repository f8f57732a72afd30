#include "net/head.h"

#include <algorithm>
#include <array>

#include "dsp/kernels.h"

namespace leeward::net {
namespace {

constexpr float kTransferDecay = 0.98F;
constexpr float kTransferPrior = 0.01F;  // of the mean energy

std::vector<Matrix> room_for(const std::vector<kernels::Dense>& layers, std::size_t rows) {
    std::vector<Matrix> outputs;
    outputs.reserve(layers.size());
    for (const kernels::Dense& layer : layers) {
        outputs.emplace_back(rows, layer.width());
    }
    return outputs;
}

}  // namespace

Head::Head(const Model& model, const Stage& stage, std::size_t channels)
    : model_(model),
      stage_(stage),
      channels_(channels),
      cleaned_(2, model.filtered_bins),
      energies_(2, model.filtered_bins + 2),
      cross_(1, model.filtered_bins + 2),
      weights_(1, model.filtered_bins),
      transfers_(1, model.filtered_bins),
      normalised_(model.bands.size(), model.width),
      hidden_(model.bands.size(), model.width),
      outputs_(room_for(stage.bands, kMostRows)),
      pair_outputs_(room_for(stage.pair_bands, channels == 2 ? kMostRows : 0)),
      shares_(model.bins) {}

void Head::reset() noexcept {
    std::ranges::fill(energies_.values(), 0.0F);
    std::ranges::fill(cross_.values(), 0.0F);
}

void Head::filter(std::size_t row, ConstSpectra noisy,
                  std::span<std::complex<float>> wind) noexcept {
    for (std::size_t i = 0; i < model_.bands.size(); ++i) {
        std::copy_n(outputs_[i][row].begin(), model_.bands[i].bins,
                    &shares_[model_.bands[i].first]);
    }
    kernels::sigmoid(shares_);
    const std::size_t centre = row + kFramesBefore * channels_;
    const auto now = noisy[centre];
    for (std::size_t bin = model_.filtered_bins; bin < std::min(model_.bins, wind.size()); ++bin) {
        wind[bin] = shares_[bin] * now[bin];
    }

    const auto last = noisy[centre - channels_];
    const auto other = noisy[stage_.backward ? centre + channels_ : centre - 2 * channels_];
    for (std::size_t index = 0; model_.bands[index].filtered; ++index) {
        const Band& band = model_.bands[index];
        for (std::size_t i = 0; i < band.bins; ++i) {
            const std::size_t bin = band.first + i;
            const float turn = bin % 2 == 0 ? 1 : -1;  // that of the bin's centre in one hop
            const std::array<std::complex<float>, kTaps> taps{
                now[bin], turn * last[bin], (stage_.backward ? turn : 1) * other[bin],
                bin == 0 ? 0 : now[bin - 1], now[bin + 1]};
            const std::span<const float> weights = outputs_[index][row].subspan(band.bins + i);
            std::complex<float> filtered = 0;
            for (std::size_t tap = 0; tap < kTaps; ++tap) {
                filtered += taps[tap] * std::complex(weights[tap * band.bins],
                                                     weights[(kTaps + tap) * band.bins]);
            }
            // The filter fades out where the share is sure, so that calm audio and pure wind come
            // out exact.
            wind[bin] = shares_[bin] * (now[bin] + 2 * (1 - shares_[bin]) * filtered);
        }
    }
}

void Head::follow_transfer(ConstSpectra noisy, ConstSpectra wind) noexcept {
    constexpr float kTiny = 1e-30F;  // keeps the sums clear of slow denormal numbers
    for (std::size_t bin = 0; bin < model_.filtered_bins; ++bin) {
        for (std::size_t channel = 0; channel < 2; ++channel) {
            cleaned_[channel][bin] = noisy[channel][bin] - wind[channel][bin];
            float& energy = energies_[channel][bin + 1];
            energy = kTransferDecay * energy + std::norm(cleaned_[channel][bin]) + kTiny;
        }
        std::complex<float>& cross = cross_[0][bin + 1];
        cross = kTransferDecay * cross + cleaned_[0][bin] * std::conj(cleaned_[1][bin]) +
                std::complex(kTiny, kTiny);
    }
}

void Head::borrow(std::size_t row, float related, std::span<std::complex<float>> wind) noexcept {
    const std::size_t own = row % 2;
    const auto around = [](auto sums, std::size_t bin) {
        return sums[bin] + sums[bin + 1] + sums[bin + 2];
    };
    const std::span<const float> energies = energies_[1 - own];
    const std::span<float> weights = weights_[0];
    for (std::size_t bin = 0; bin < weights.size(); ++bin) {
        weights[bin] = around(energies, bin);
    }
    const float prior =
        kTransferPrior * kernels::sum(weights) / static_cast<float>(weights.size()) + 1e-20F;
    const std::span<const std::complex<float>> cross = cross_[0];
    const std::span<std::complex<float>> transfers = transfers_[0];
    const float turn = own == 0 ? 1 : -1;
    for (std::size_t bin = 0; bin < weights.size(); ++bin) {
        const std::complex<float> sum = around(cross, bin);
        transfers[bin] =
            std::complex(sum.real() + prior, turn * sum.imag()) / (weights[bin] + prior);
    }
    for (std::size_t index = 0; model_.bands[index].filtered; ++index) {
        const Band& band = model_.bands[index];
        const std::span<const float> taps = pair_outputs_[index][row];
        for (std::size_t i = 0; i < band.bins; ++i) {
            const std::size_t bin = band.first + i;
            const std::complex<float> mine = cleaned_[own][bin];
            const std::complex<float> theirs = cleaned_[1 - own][bin];
            const std::complex<float> direct(taps[band.bins + i], taps[2 * band.bins + i]);
            wind[bin] -=
                related * (taps[i] * (transfers[bin] * theirs - mine) + direct * (theirs - mine));
        }
    }
}

void Head::estimate(MatrixView activations, std::span<const Verdict> verdicts, ConstSpectra noisy,
                    Spectra wind) noexcept {
    for (std::size_t row = 0; row < activations.rows; ++row) {
        const MatrixView bands{activations[row].data(), model_.bands.size(), model_.width,
                               model_.width};
        kernels::layer_norm(bands, normalised_.view());
        kernels::dense(stage_.hidden, normalised_.view(), hidden_.view());
        kernels::add_silu(hidden_.view(), bands);
    }
    for (std::size_t i = 0; i < model_.bands.size(); ++i) {
        const MatrixView band = activations.column_range(i * model_.width, model_.width);
        kernels::dense(stage_.bands[i], band, outputs_[i].view());
        if (channels_ == 2 && model_.bands[i].filtered) {
            kernels::dense(stage_.pair_bands[i], band, pair_outputs_[i].view());
        }
    }
    for (std::size_t row = 0; row < wind.rows; ++row) {
        filter(row, noisy, wind[row]);
    }
    for (std::size_t step = 0; channels_ == 2 && step < wind.rows; step += 2) {
        const std::size_t first = stage_.backward ? wind.rows - 2 - step : step;
        follow_transfer(noisy.row_range(first + 2 * kFramesBefore, 2), wind.row_range(first, 2));
        for (const std::size_t row : {first, first + 1}) {
            // Nothing at all is borrowed from another scene.
            borrow(row, std::clamp(verdicts[row].related, 0.0F, 1.0F), wind[row]);
        }
    }
}

}  // namespace leeward::net
