#pragma once

// The vector kernels of the network. The promises in kernels.h hold for these too.

#include <cstdint>
#include <span>

#include "dsp/packed_layers.h"

namespace leeward::kernels {

/// Values in steps of 1 / kStepsPerUnit. A row has an even length, and a norm of 16 units or less.
using Integers = View<std::int16_t>;
using ConstIntegers = View<const std::int16_t>;
constexpr float kStepsPerUnit = 2000;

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
