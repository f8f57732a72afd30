#pragma once

// The vector kernels of the network. The promises in kernels.h hold for these too.

#include <cstdint>
#include <span>
#include <vector>

#include "dsp/matrix.h"

namespace leeward::kernels {

/// Values in steps of 1 / kStepsPerUnit. A row has an even length, and a norm of 16 units or less.
using Integers = View<std::int16_t>;
using ConstIntegers = View<const std::int16_t>;
constexpr float kStepsPerUnit = 2000;

/// y = W x + b in 16-bit integers, which multiply twice as fast as floats and fill half the cache.
///
/// Each row of W and each x is scaled to a length just under 2^15. No value can then overflow 16
/// bits, and by Cauchy-Schwarz no sum can overflow 32.
struct Dense {
    static constexpr std::size_t kMostInputs = 256;
    static constexpr std::size_t kPanel = 16;

    Dense() = default;
    /// `weights` is (outputs, inputs). `biases` may be empty.
    Dense(ConstMatrixView weights, std::span<const float> biases);

    /// The outputs, padded with zeros to whole panels.
    std::size_t width() const { return scale.columns(); }

    std::size_t inputs = 0;
    /// (width / kPanel, inputs / 2 * kPanel): the weights of two adjacent inputs in each.
    Array<std::int32_t> panels;
    Matrix scale;  ///< (1, width)
    Matrix bias;   ///< (1, width)
};

/// For each row: out = W in + b. `out` has the layer's width.
void dense(const Dense& layer, ConstMatrixView in, MatrixView out);
void dense(const Dense& layer, ConstIntegers in, MatrixView out);

/// For each row: out += W in + b.
void add_dense(const Dense& layer, ConstMatrixView in, MatrixView out);

/// Gives each row zero mean and unit variance.
void layer_norm(ConstMatrixView in, Integers out);

/// One LSTM step for each row. `gates` holds input, forget, candidate and output side by side, and
/// is overwritten. The new `hidden` is also added to `sum`.
void lstm_step(MatrixView gates, MatrixView cell, Integers hidden, MatrixView sum);

/// value *= silu(gate)
void gate_by_silu(ConstMatrixView gate, MatrixView value);

/// sum += silu(x)
void add_silu(ConstMatrixView x, MatrixView sum);

/// x = 1 / (1 + exp(-x)), with its full relative precision near 0.
void sigmoid(std::span<float> x);

}  // namespace leeward::kernels
