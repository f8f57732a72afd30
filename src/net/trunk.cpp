#include "net/trunk.h"

#include <algorithm>

namespace leeward::net {

Trunk::Trunk(const Model& model, const Stage& stage, std::size_t channels)
    : stage_(stage),
      channels_(channels),
      states_(stage.blocks.size(), {channels * model.bands.size(), model.width}),
      mixer_(model),
      normalised_(2 * model.bands.size(), model.width),
      change_(model.bands.size(), model.width),
      verdicts_(kMostRows, stage.judge.verdicts.width()) {}

void Trunk::reset() noexcept { std::ranges::for_each(states_, &kernels::LstmState::reset); }

void Trunk::exchange(const kernels::Dense& layer, MatrixView frame) noexcept {
    kernels::layer_norm(mixer_.by_band(frame), normalised_.view());
    const std::span<std::int16_t> both = normalised_.values();
    for (std::size_t i = 0; i < frame.columns; ++i) {
        both[i] = static_cast<std::int16_t>(both[frame.columns + i] - both[i]);
    }
    kernels::dense(layer, normalised_.view().row_range(0, change_.rows()), change_.view());
    kernels::trade(change_.values(), frame[0], frame[1]);
}

void Trunk::run(MatrixView activations, std::span<Verdict> verdicts) noexcept {
    const std::size_t frames = activations.rows / channels_;
    for (std::size_t i = 0; i < stage_.blocks.size(); ++i) {
        const Block& block = stage_.blocks[i];
        for (std::size_t step = 0; step < frames; ++step) {
            const std::size_t t = stage_.backward ? frames - 1 - step : step;
            const MatrixView frame = activations.row_range(t * channels_, channels_);
            if (channels_ == 2) {
                exchange(block.exchange, frame);
            }
            kernels::add_lstm(block.lstm, states_[i], mixer_.by_band(frame));
        }
        mixer_.mix(block.across, activations);
    }
    const Judge& judge = stage_.judge;
    kernels::dense(judge.verdicts, mixer_.digest(judge.squeeze, judge.hidden, activations),
                   verdicts_.view());
    for (std::size_t row = 0; row < activations.rows; ++row) {
        verdicts[row] = {verdicts_[row][0], verdicts_[row][1], verdicts_[row][2]};
    }
}

}  // namespace leeward::net
