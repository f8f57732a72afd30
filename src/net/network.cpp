#include "net/network.h"

#include <algorithm>

namespace leeward::net {
namespace {

/// Contiguous values as one row for each band of each frame.
MatrixView by_band(MatrixView frames) {
    const std::size_t width = frames.columns / kBands;
    return {frames.data, frames.rows * kBands, width, width};
}

}  // namespace

Network::Network(const Weights& weights) : weights_(weights) {
    for (std::size_t band = 0; band < kBands; ++band) {
        outputs_.at(band) = Matrix(kMostFrames, weights.causal.head_bands.at(band).width());
    }
}

void Network::along_time(const kernels::Dense& lstm, LstmState& state, MatrixView frame) noexcept {
    const MatrixView inputs = state.inputs.view();
    kernels::layer_norm(by_band(frame), inputs.column_range(0, kWidth));
    kernels::dense(lstm, inputs, gates_.view());
    kernels::lstm_step(gates_.view(), state.cell.view(), inputs.column_range(kWidth, kWidth),
                       by_band(frame));
}

void Network::across_bands(const AcrossBands& layers, MatrixView activations) noexcept {
    const MatrixView squeezed = squeezed_.view().row_range(0, activations.rows);
    const MatrixView mixed = mixed_.view().row_range(0, activations.rows);
    const MatrixView values = mixed.column_range(kMixerWidth, kMixerWidth);
    for (std::size_t t = 0; t < activations.rows; ++t) {
        kernels::layer_norm(by_band(activations.row_range(t, 1)), normalised_.view());
        kernels::dense(layers.squeeze, normalised_.view(), by_band(squeezed.row_range(t, 1)));
    }
    kernels::dense(layers.mix_in, squeezed, mixed);
    kernels::gate_by_silu(mixed.column_range(0, kMixerWidth), values);
    kernels::dense(layers.mix_out, values, squeezed);
    kernels::add_dense(layers.expand, by_band(squeezed), by_band(activations));
}

void Network::forward(ConstSpectra noisy, MatrixView activations) noexcept {
    const MatrixView features = features_.view().row_range(0, noisy.rows);
    for (std::size_t t = 0; t < noisy.rows; ++t) {
        feature_stream_.next(noisy[t], features[t]);
    }
    for (std::size_t band = 0, first = 0; band < kBands; first += Band(band++).inputs()) {
        kernels::dense(weights_.encoders[band], features.column_range(first, Band(band).inputs()),
                       activations.column_range(band * kWidth, kWidth));
    }
    across_bands(weights_.entry, activations);
    for (std::size_t i = 0; i < kBlocks; ++i) {
        for (std::size_t t = 0; t < activations.rows; ++t) {
            along_time(weights_.causal.blocks[i].lstm, causal_states_[i],
                       activations.row_range(t, 1));
        }
        across_bands(weights_.causal.blocks[i].across, activations);
    }
}

void Network::backward(MatrixView activations) noexcept {
    for (std::size_t i = 0; i < kBlocks; ++i) {
        for (std::size_t t = activations.rows; t-- > 0;) {
            along_time(weights_.backward.blocks[i].lstm, backward_states_[i],
                       activations.row_range(t, 1));
        }
        across_bands(weights_.backward.blocks[i].across, activations);
    }
}

void Network::estimate(Head head, MatrixView activations, ConstSpectra noisy,
                       Spectra wind) noexcept {
    const Stage& stage = head == Head::kLive ? weights_.causal : weights_.backward;
    const MatrixView hidden = gates_.view().column_range(0, kWidth);
    for (std::size_t t = 0; t < activations.rows; ++t) {
        const MatrixView frame = by_band(activations.row_range(t, 1));
        kernels::layer_norm(frame, normalised_.view());
        kernels::dense(stage.head_hidden, normalised_.view(), hidden);
        kernels::add_silu(hidden, frame);
    }
    for (std::size_t band = 0; band < kBands; ++band) {
        kernels::dense(stage.head_bands[band], activations.column_range(band * kWidth, kWidth),
                       outputs_[band].view());
    }

    for (std::size_t t = 0; t < wind.rows; ++t) {
        std::array<float, kBins> share{};
        for (std::size_t band = 0; band < kBands; ++band) {
            std::copy_n(outputs_[band][t].begin(), Band(band).bins, &share[Band(band).first]);
        }
        kernels::sigmoid(share);
        const auto now = noisy[t + kFramesBefore];
        for (std::size_t bin = kFilteredBins; bin < std::min(kBins, wind.columns); ++bin) {
            wind[t][bin] = share[bin] * now[bin];
        }

        const auto last = noisy[t + kFramesBefore - 1];
        const auto other = noisy[head == Head::kLive ? t : t + kFramesBefore + 1];
        for (std::size_t index = 0; Band(index).filtered; ++index) {
            const Band band(index);
            for (std::size_t i = 0; i < band.bins; ++i) {
                const std::size_t bin = band.first + i;
                const float turn = bin % 2 == 0 ? 1 : -1;  // that of the bin's centre in one hop
                const std::array<std::complex<float>, kTaps> taps{
                    now[bin], turn * last[bin], (head == Head::kLive ? 1 : turn) * other[bin],
                    bin == 0 ? 0 : now[bin - 1], now[bin + 1]};
                const std::span<const float> weights = outputs_[index][t].subspan(band.bins + i);
                std::complex<float> filtered = 0;
                for (std::size_t tap = 0; tap < kTaps; ++tap) {
                    filtered += taps[tap] * std::complex(weights[tap * band.bins],
                                                         weights[(kTaps + tap) * band.bins]);
                }
                // The filter fades out where the share is sure, so that calm audio and pure wind
                // come out exact.
                wind[t][bin] = share[bin] * (now[bin] + 2 * (1 - share[bin]) * filtered);
            }
        }
    }
}

}  // namespace leeward::net
