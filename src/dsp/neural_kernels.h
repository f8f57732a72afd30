#pragma once

// The vector kernels of the network. The promises in kernels.h hold for these too.

#include <cstdint>
#include <span>
#include <vector>

#include "dsp/matrix.h"

namespace leeward::kernels {

/// y = W x + b in 16-bit integers, which multiply twice as fast as floats and fill half the cache.
///
/// Each row of W and each x is scaled to a length just under 2^15. No value can then overflow 16
/// bits, and by Cauchy-Schwarz no sum can overflow 32.
struct Dense {
    static constexpr std::size_t kMostInputs = 256;

    Dense() = default;
    /// `weights` is (outputs, inputs).
    Dense(ConstMatrixView weights, std::span<const float> biases);

    /// The outputs, padded with zeros to whole vectors.
    std::size_t width() const { return pairs.columns(); }

    Array<std::int32_t> pairs;  ///< (inputs / 2, width): the weights of two adjacent inputs in each
    Matrix scale;               ///< (1, width)
    Matrix bias;                ///< (1, width)
};

/// For each row: out = W in + b. `out` has the layer's width.
void dense(const Dense& layer, ConstMatrixView in, MatrixView out);

/// For each row: out += W in + b.
void add_dense(const Dense& layer, ConstMatrixView in, MatrixView out);

/// Gives each row zero mean and unit variance.
void layer_norm(ConstMatrixView in, MatrixView out);

/// One LSTM step for each row. `gates` holds input, forget, candidate and output side by side.
/// The new `hidden` is also added to `sum`.
void lstm_step(ConstMatrixView gates, MatrixView cell, MatrixView hidden, MatrixView sum);

/// value *= silu(gate)
void gate_by_silu(ConstMatrixView gate, MatrixView value);

/// sum += silu(x)
void add_silu(ConstMatrixView x, MatrixView sum);

/// x = 1 / (1 + exp(-x)), with its full relative precision near 0.
void sigmoid(std::span<float> x);

}  // namespace leeward::kernels
