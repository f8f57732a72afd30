#include "net/scout.h"

#include <algorithm>

namespace leeward::net {

Scout::Scout(const Model& model, std::size_t channels)
    : layers_(model.scout),
      channels_(channels),
      mixer_(model),
      states_(layers_.lstms.size(), {channels, model.width}),
      verdicts_(kMostRows, layers_.verdicts.width()) {}

void Scout::reset() noexcept { std::ranges::for_each(states_, &kernels::LstmState::reset); }

void Scout::run(MatrixView activations, std::span<float> presence) noexcept {
    const MatrixView digest = mixer_.digest(layers_.squeeze, layers_.hidden, activations);
    for (std::size_t i = 0; i < states_.size(); ++i) {
        for (std::size_t row = 0; row < digest.rows; row += channels_) {
            kernels::add_lstm(layers_.lstms[i], states_[i], digest.row_range(row, channels_));
        }
    }
    kernels::dense(layers_.verdicts, digest, verdicts_.view());
    for (std::size_t row = 0; row < digest.rows; ++row) {
        presence[row] = verdicts_[row][0];
    }
}

}  // namespace leeward::net
