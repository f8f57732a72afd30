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

/// The same in 8-bit integers with 16-bit sums: twice as fast again, and exact to about 30 dB.
///
/// Each x is scaled to a length of 2^7.5 at most, and each row of W so that its sum fits.
struct ByteDense {
    /// The inputs and the outputs are whole multiples of this.
    static constexpr std::size_t kMultiple = 2 * Dense::kPanel;
    static constexpr float kLength = 181.02F;
    static constexpr int kZero = 128;  ///< The inputs are unsigned.

    ByteDense() = default;
    ByteDense(ConstMatrixView weights, std::span<const float> biases);

    std::size_t width() const { return scale.columns(); }

    /// As Dense's, but a word has two outputs from opposite halves, each with its weights of two
    /// inputs from opposite halves.
    Array<std::int32_t> panels;
    Array<std::int32_t> start;  ///< (1, width / 2): takes the zeros out of the sums.
    Matrix scale;
    Matrix bias;
};

/// Of so many sequences, side by side.
struct LstmState {
    /// Beyond this, a normalised input with the last output would be too long for a ByteDense.
    static constexpr std::size_t kMostWidth = 64;

    LstmState(std::size_t rows, std::size_t width);
    void reset() noexcept;

    Matrix cell;
    Matrix output;
    // Room to work.
    Array<std::int32_t> words;
    Matrix gates;
};

/// For each row: out = W in + b. `out` has the layer's width.
void dense(const Dense& layer, ConstMatrixView in, MatrixView out);
void dense(const Dense& layer, ConstIntegers in, MatrixView out);
void dense(const ByteDense& layer, ConstMatrixView in, MatrixView out);

/// For each row: out += W in + b.
void add_dense(const Dense& layer, ConstMatrixView in, MatrixView out);

/// Gives each row, of whole panels, zero mean and unit variance.
void layer_norm(ConstMatrixView in, Integers out);

/// One step for each row: x += LSTM(layer_norm(x)). The layer takes that input and then the last
/// output, and gives the input, forget, candidate and output gates.
void add_lstm(const ByteDense& layer, LstmState& state, MatrixView x);

/// first += change, and second -= change
void trade(std::span<const float> change, std::span<float> first, std::span<float> second);

/// value *= silu(gate)
void gate_by_silu(ConstMatrixView gate, MatrixView value);

/// sum += silu(x)
void add_silu(ConstMatrixView x, MatrixView sum);

/// x = 1 / (1 + exp(-x)), with its full relative precision near 0.
void sigmoid(std::span<float> x);

}  // namespace leeward::kernels
