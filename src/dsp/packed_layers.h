#pragma once

// A layer's weights as integers, in the order in which the kernels read them.

#include <cstdint>
#include <span>

#include "dsp/matrix.h"

namespace leeward::kernels {

/// y = W x + b in 16-bit integers, which multiply twice as fast as floats and fill half the cache.
///
/// Each row of W and each x is scaled to a length just under 2^15. No value can then overflow 16
/// bits, and by Cauchy-Schwarz no sum can overflow 32.
struct Dense {
    static constexpr std::size_t kMostInputs = 256;
    static constexpr std::size_t kPanel = 16;
    static constexpr float kLength = 32000;

    Dense() = default;
    /// `weights` is (outputs, inputs). `biases` may be empty.
    Dense(ConstMatrixView weights, std::span<const float> biases);

    /// The outputs, padded with zeros to whole panels.
    std::size_t width() const { return scale.columns(); }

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

}  // namespace leeward::kernels
