#include "net/trunk.h"

#include <algorithm>
#include <functional>

namespace leeward::net {
namespace {

/// The front of some storage, in another shape.
MatrixView reshaped(Matrix& storage, std::size_t rows, std::size_t columns) {
    return {storage.values().data(), rows, columns, columns};
}

std::size_t widest_mixer(const Model& model, const Stage& stage) {
    std::size_t widest = std::max(model.entry.mix_in.width(), 2 * stage.judge.hidden.width());
    for (const Block& block : stage.blocks) {
        widest = std::max(widest, block.across.mix_in.width());
    }
    return widest;
}

}  // namespace

Trunk::Trunk(const Model& model, const Stage& stage, std::size_t channels)
    : model_(model),
      stage_(stage),
      channels_(channels),
      states_(stage.blocks.size(), {{channels * model.bands.size(), model.width},
                                    {channels * model.bands.size(), 2 * model.width}}),
      normalised_(std::max(kMostRows, channels * model.bands.size()), model.width),
      gates_(channels * model.bands.size(), 4 * model.width),
      summaries_(kMostRows, kernels::Dense::kMostInputs),
      mixed_(kMostRows, widest_mixer(model, stage)) {}

void Trunk::reset() noexcept {
    for (LstmState& state : states_) {
        std::ranges::fill(state.cell.values(), 0.0F);
        std::ranges::fill(state.inputs.values(), 0);
    }
}

MatrixView Trunk::by_band(MatrixView rows) const {
    const std::size_t width = rows.columns / model_.bands.size();
    return {rows.data, rows.rows * model_.bands.size(), width, width};
}

void Trunk::exchange(const kernels::Dense& layer, MatrixView frame) noexcept {
    kernels::layer_norm(by_band(frame), normalised_.view());
    const std::span<std::int16_t> both = normalised_.values();
    for (std::size_t i = 0; i < frame.columns; ++i) {
        both[i] = static_cast<std::int16_t>(both[frame.columns + i] - both[i]);
    }
    const MatrixView change = reshaped(gates_, 1, frame.columns);
    kernels::dense(layer, normalised_.view().row_range(0, model_.bands.size()), by_band(change));
    std::ranges::transform(frame[0], change[0], frame[0].begin(), std::plus());
    std::ranges::transform(frame[1], change[0], frame[1].begin(), std::minus());
}

void Trunk::along_time(const kernels::Dense& lstm, LstmState& state, MatrixView frame) noexcept {
    const kernels::Integers inputs = state.inputs.view();
    kernels::layer_norm(by_band(frame), inputs.column_range(0, model_.width));
    kernels::dense(lstm, inputs, gates_.view());
    kernels::lstm_step(gates_.view(), state.cell.view(),
                       inputs.column_range(model_.width, model_.width), by_band(frame));
}

MatrixView Trunk::summarise(const kernels::Dense& squeeze, MatrixView activations) noexcept {
    const MatrixView summaries =
        reshaped(summaries_, activations.rows, model_.bands.size() * squeeze.width());
    const MatrixView bands = by_band(activations);
    for (std::size_t first = 0; first < bands.rows; first += normalised_.rows()) {
        const std::size_t count = std::min(normalised_.rows(), bands.rows - first);
        kernels::layer_norm(bands.row_range(first, count), normalised_.view());
        kernels::dense(squeeze, normalised_.view().row_range(0, count),
                       by_band(summaries).row_range(first, count));
    }
    return summaries;
}

void Trunk::across_bands(const AcrossBands& layers, MatrixView activations) noexcept {
    const MatrixView summaries = summarise(layers.squeeze, activations);
    const MatrixView mixed = reshaped(mixed_, activations.rows, layers.mix_in.width());
    const std::size_t half = mixed.columns / 2;
    kernels::dense(layers.mix_in, summaries, mixed);
    kernels::gate_by_silu(mixed.column_range(0, half), mixed.column_range(half, half));
    kernels::dense(layers.mix_out, mixed.column_range(half, half), summaries);
    kernels::add_dense(layers.expand, by_band(summaries), by_band(activations));
}

void Trunk::judge(MatrixView activations, std::span<Verdict> verdicts) noexcept {
    const Judge& layers = stage_.judge;
    const std::size_t width = layers.hidden.width();
    const MatrixView mixed = reshaped(mixed_, activations.rows, 2 * width);
    const MatrixView linear = mixed.column_range(0, width);
    const MatrixView hidden = mixed.column_range(width, width);
    std::fill_n(mixed.data, mixed.rows * mixed.columns, 0.0F);
    kernels::dense(layers.hidden, summarise(layers.squeeze, activations), linear);
    kernels::add_silu(linear, hidden);
    kernels::dense(layers.verdicts, hidden, linear);
    for (std::size_t row = 0; row < linear.rows; ++row) {
        verdicts[row] = {linear[row][0], linear[row][1], linear[row][2]};
    }
}

void Trunk::run(MatrixView activations, std::span<Verdict> verdicts) noexcept {
    if (!stage_.backward) {
        across_bands(model_.entry, activations);
    }
    const std::size_t frames = activations.rows / channels_;
    for (std::size_t i = 0; i < stage_.blocks.size(); ++i) {
        const Block& block = stage_.blocks[i];
        for (std::size_t step = 0; step < frames; ++step) {
            const std::size_t t = stage_.backward ? frames - 1 - step : step;
            const MatrixView frame = activations.row_range(t * channels_, channels_);
            if (channels_ == 2) {
                exchange(block.exchange, frame);
            }
            along_time(block.lstm, states_[i], frame);
        }
        across_bands(block.across, activations);
    }
    judge(activations, verdicts);
}

}  // namespace leeward::net
