#pragma once

// The vector kernels. Each is written once, compiled for several instruction sets, and chosen at
// run time. None allocates. A result never depends on how many rows are passed at once.

#include <complex>
#include <span>

#include "dsp/matrix.h"

namespace leeward::kernels {

/// c = start + a b. `start` may be `c` itself, a row repeated with stride 0, or empty for zero.
void multiply(ConstMatrixView a, ConstMatrixView b, MatrixView c, ConstMatrixView start = {});

/// c = start + transpose(a) b
void multiply_transposed(ConstMatrixView a, ConstMatrixView b, MatrixView c,
                         ConstMatrixView start = {});

/// |x|^2
void squared_magnitudes(std::span<const std::complex<float>> x, std::span<float> out);

/// sum(|x|^2)
float energy(std::span<const float> x);
float energy(std::span<const std::complex<float>> x);

/// sum((x - y)^2)
float squared_distance(std::span<const float> x, std::span<const float> y);

/// sum(x)
float sum(std::span<const float> x);

/// x = (scale x)^exponent, for x >= 0 and a positive exponent.
void raise(std::span<float> x, float scale, float exponent);

/// x = log(x)
void logarithm(std::span<float> x);

/// out = log(sum(exp(x))) down each column, within 1e-4.
void log_sum_exp(ConstMatrixView x, std::span<float> out);

/// x = exp(x) / sum(exp(x)) down each column. `log_sum` gets what log_sum_exp would give.
void softmax(MatrixView x, std::span<float> log_sum);

/// Factors stay at or above this: zero is a fixed point of their updates, and denormals are slow.
constexpr float kFactorFloor = 1e-9F;

/// h = h data / (model + penalty), where `penalty` is one row.
/// Returns the sum of h (model - 2 data), taken before the update.
double multiplicative_update(MatrixView h, ConstMatrixView data, ConstMatrixView model,
                             std::span<const float> penalty);

/// d = d (data + d sum(model d)) / (model + d sum(data d)), with sums down each column; then each
/// column is scaled to unit length.
void normalised_update(MatrixView d, ConstMatrixView data, ConstMatrixView model);

}  // namespace leeward::kernels
