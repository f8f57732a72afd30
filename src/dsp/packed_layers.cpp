#include "dsp/packed_layers.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "dsp/kernels.h"

namespace leeward::kernels {
namespace {

/// The word of an output for its k-th pair of inputs.
std::int32_t& word_at(Array<std::int32_t>& panels, std::size_t output, std::size_t k) {
    return panels[output / Dense::kPanel][k * Dense::kPanel + output % Dense::kPanel];
}

void put_half(std::int32_t& word, bool high, std::int64_t value) {
    word |= static_cast<std::uint16_t>(value) << (high ? 16 : 0);
}

}  // namespace

Dense::Dense(ConstMatrixView weights, std::span<const float> biases)
    : panels((weights.rows + kPanel - 1) / kPanel, (weights.columns + 1) / 2 * kPanel),
      scale(1, panels.rows() * kPanel),
      bias(1, width()) {
    if (weights.columns > kMostInputs) {
        throw std::invalid_argument("a dense layer has too many inputs");
    }
    std::ranges::copy(biases, bias[0].begin());
    for (std::size_t output = 0; output < weights.rows; ++output) {
        const std::span<const float> row = weights[output];
        scale[0][output] = std::sqrt(energy(row) + 1e-12F) / kLength;
        const float per_step = 1 / scale[0][output];
        for (std::size_t k = 0; k < row.size(); ++k) {
            put_half(word_at(panels, output, k / 2), k % 2 == 1, std::lrint(row[k] * per_step));
        }
    }
}

ByteDense::ByteDense(ConstMatrixView weights, std::span<const float> biases)
    : panels(weights.rows / kMultiple, weights.columns / 2 * Dense::kPanel),
      start(1, weights.rows / 2),
      scale(1, weights.rows),
      bias(1, weights.rows) {
    if (weights.columns > Dense::kMostInputs || weights.columns % kMultiple != 0 ||
        weights.rows % kMultiple != 0) {
        throw std::invalid_argument("a dense layer has a shape that bytes cannot take");
    }
    std::ranges::copy(biases, bias[0].begin());
    // Rounding lengthens a row by at most half a step for each value.
    const float slack = std::sqrt(static_cast<float>(weights.columns)) / 2;
    const float longest = 32767 / (kLength + slack) - slack;
    const std::size_t half = weights.columns / 2;
    for (std::size_t output = 0; output < weights.rows; ++output) {
        const std::span<const float> row = weights[output];
        float widest_pair = 1e-12F;  // x86 saturates the sum of a pair's two products
        for (std::size_t k = 0; k < half; ++k) {
            widest_pair = std::max(widest_pair, std::abs(row[k]) + std::abs(row[half + k]));
        }
        scale[0][output] = std::max(std::sqrt(energy(row)) / longest, widest_pair / 127);
        const float per_step = 1 / scale[0][output];

        const std::size_t column = output % start.columns();
        std::int64_t sum = 0;
        for (std::size_t k = 0; k < half; ++k) {
            const std::int64_t first = std::lrint(row[k] * per_step);
            const std::int64_t second = std::lrint(row[half + k] * per_step);
            put_half(word_at(panels, column, k), output != column,
                     static_cast<std::uint8_t>(first) + 256 * second);
            sum += first + second;
        }
        put_half(start[0][column], output != column, -kZero * sum);
    }
}

}  // namespace leeward::kernels
