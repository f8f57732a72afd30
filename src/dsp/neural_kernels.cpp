#include "dsp/neural_kernels.h"

#include <array>
#include <cmath>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/neural_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "dsp/vector_loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace leeward::kernels::HWY_NAMESPACE {

/// Rows that are taken together. Each step of a reduction waits for the one before, so the kernels
/// that reduce do one step for all these rows before the next.
constexpr std::size_t kRowsAtOnce = 48;

/// At most kRowsAtOnce rows, into rows of Dense::kMostInputs. `steps` gets the value of one integer
/// step in each.
void quantise(ConstMatrixView x, std::int16_t* out, float* steps) {
    for (std::size_t row = 0; row < x.rows; ++row) {
        steps[row] = row_sum(x.columns, [&](auto tag, std::size_t i) HWY_ATTR {
            const auto v = hn::LoadU(tag, &x[row][i]);
            return v * v;
        });
    }
    std::array<float, kRowsAtOnce> per_step;
    for (std::size_t row = 0; row < x.rows; ++row) {
        steps[row] = std::sqrt(steps[row] + 1e-12F) * (1.0F / 32000);
        per_step[row] = 1 / steps[row];
    }
    for (std::size_t row = 0; row < x.rows; ++row, out += Dense::kMostInputs) {
        const float* in = x[row].data();
        const float scale = per_step[row];
        for_each_vector(x.columns, [=](auto tag, std::size_t i) HWY_ATTR {
            const hn::Rebind<std::int16_t, decltype(tag)> shorts;
            const auto rounded = hn::NearestInt(hn::LoadU(tag, in + i) * hn::Set(tag, scale));
            hn::StoreU(hn::DemoteTo(shorts, rounded), shorts, out + i);
        });
        if (x.columns % 2 == 1) {
            out[x.columns] = 0;
        }
    }
}

struct IntegerProduct {
    const std::int16_t* inputs;  ///< Rows of Dense::kMostInputs.
    const float* input_steps;
    std::size_t depth;
    View<const std::int32_t> pairs;
    const float* scale;
    const float* bias;
    MatrixView out;
    bool accumulate;

    template <class Tag>
    using Integers = hn::RebindToSigned<Tag>;

    template <class Tag>
    HWY_INLINE static auto start(Tag /*tag*/, std::size_t /*row*/, std::size_t /*column*/) {
        return hn::Zero(Integers<Tag>());
    }
    template <class Tag>
    HWY_INLINE auto left(Tag /*tag*/, std::size_t row, std::size_t k) const {
        std::int32_t pair = 0;
        std::memcpy(&pair, inputs + row * Dense::kMostInputs + 2 * k, sizeof pair);
        return hn::Set(Integers<Tag>(), pair);
    }
    template <class Tag>
    HWY_INLINE auto right(Tag /*tag*/, std::size_t k, std::size_t column) const {
        return hn::LoadU(Integers<Tag>(), pairs[k].data() + column);
    }
    template <class Tag, class V>
    HWY_INLINE static V add(Tag /*tag*/, V x, V y, V sum) {
#if HWY_TARGET == HWY_SCALAR  // it cannot split its one lane in two
        const auto low = [](V v) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(v)); };
        return sum + low(x) * low(y) + hn::ShiftRight<16>(x) * hn::ShiftRight<16>(y);
#else
        const hn::Repartition<std::int16_t, Tag> shorts;
        V odd = hn::Zero(Integers<Tag>());
        const V even =
            hn::ReorderWidenMulAccumulate(Integers<Tag>(), hn::BitCast(shorts, x),
                                          hn::BitCast(shorts, y), hn::Zero(Integers<Tag>()), odd);
        return sum + hn::RearrangeToOddPlusEven(even, odd);
#endif
    }
    HWY_INLINE void store(auto tag, auto sum, std::size_t row, std::size_t column) const {
        float* to = out[row].data() + column;
        const auto factor = hn::LoadU(tag, scale + column) * hn::Set(tag, input_steps[row]);
        const auto y = hn::MulAdd(hn::ConvertTo(tag, sum), factor, hn::LoadU(tag, bias + column));
        hn::StoreU(accumulate ? y + hn::LoadU(tag, to) : y, tag, to);
    }
};

void dense(const Dense& layer, ConstMatrixView in, MatrixView out, bool accumulate) {
    alignas(64) std::array<std::int16_t, kRowsAtOnce * Dense::kMostInputs> inputs;
    std::array<float, kRowsAtOnce> steps;
    for (std::size_t first = 0; first < in.rows; first += kRowsAtOnce) {
        const std::size_t rows = std::min(kRowsAtOnce, in.rows - first);
        quantise(in.row_range(first, rows), inputs.data(), steps.data());
        const IntegerProduct product{.inputs = inputs.data(),
                                     .input_steps = steps.data(),
                                     .depth = layer.pairs.rows(),
                                     .pairs = layer.pairs.view(),
                                     .scale = layer.scale[0].data(),
                                     .bias = layer.bias[0].data(),
                                     .out = out.row_range(first, rows),
                                     .accumulate = accumulate};
        tiled_product(product, rows, layer.width());
    }
}

void layer_norm(ConstMatrixView in, MatrixView out) {
    const float per_column = 1 / static_cast<float>(in.columns);
    std::array<float, kRowsAtOnce> means;
    std::array<float, kRowsAtOnce> scales;
    for (std::size_t first = 0; first < in.rows; first += kRowsAtOnce) {
        const ConstMatrixView x = in.row_range(first, std::min(kRowsAtOnce, in.rows - first));
        const auto centred = [&](auto tag, std::size_t row, std::size_t i) HWY_ATTR {
            return hn::LoadU(tag, &x[row][i]) - hn::Set(tag, means[row]);
        };
        for (std::size_t row = 0; row < x.rows; ++row) {
            means[row] = per_column * row_sum(x.columns, [&](auto tag, std::size_t i) HWY_ATTR {
                             return hn::LoadU(tag, &x[row][i]);
                         });
        }
        for (std::size_t row = 0; row < x.rows; ++row) {
            scales[row] = row_sum(x.columns, [&](auto tag, std::size_t i) HWY_ATTR {
                return centred(tag, row, i) * centred(tag, row, i);
            });
        }
        for (std::size_t row = 0; row < x.rows; ++row) {
            scales[row] = 1 / std::sqrt(scales[row] * per_column + 1e-5F);
        }
        for (std::size_t row = 0; row < x.rows; ++row) {
            for_each_vector(x.columns, [&](auto tag, std::size_t i) HWY_ATTR {
                hn::StoreU(centred(tag, row, i) * hn::Set(tag, scales[row]), tag,
                           &out[first + row][i]);
            });
        }
    }
}

/// Lambert's continued fraction, cut at x^7. It is within 1e-4, and reaches 1 at the clamp.
template <class Tag, class V>
HWY_INLINE V fast_tanh(Tag tag, V unclamped) {
    const V x = hn::Min(hn::Max(unclamped, hn::Set(tag, -4.97F)), hn::Set(tag, 4.97F));
    const V s = x * x;
    const V top = hn::MulAdd(hn::MulAdd(s + hn::Set(tag, 378), s, hn::Set(tag, 17325)), s,
                             hn::Set(tag, 135135));
    const V inner =
        hn::MulAdd(hn::MulAdd(s, hn::Set(tag, 28), hn::Set(tag, 3150)), s, hn::Set(tag, 62370));
    return x * top / hn::MulAdd(inner, s, hn::Set(tag, 135135));
}

template <class Tag, class V>
HWY_INLINE V fast_sigmoid(Tag tag, V x) {
    const V half = hn::Set(tag, 0.5F);
    return hn::MulAdd(fast_tanh(tag, x * half), half, half);
}

void lstm_step(ConstMatrixView gates, MatrixView cell, MatrixView hidden, MatrixView sum) {
    for (std::size_t row = 0; row < cell.rows; ++row) {
        for_each_vector(cell.columns, [&](auto tag, std::size_t i) HWY_ATTR {
            const auto gate = [&](std::size_t which) HWY_ATTR {
                return hn::LoadU(tag, &gates[row][which * cell.columns + i]);
            };
            const auto c = hn::MulAdd(fast_sigmoid(tag, gate(1)), hn::LoadU(tag, &cell[row][i]),
                                      fast_sigmoid(tag, gate(0)) * fast_tanh(tag, gate(2)));
            hn::StoreU(c, tag, &cell[row][i]);
            hn::StoreU(fast_sigmoid(tag, gate(3)), tag, &hidden[row][i]);
        });
    }
    // A second pass, so that one division need not wait for another.
    for (std::size_t row = 0; row < cell.rows; ++row) {
        for_each_vector(cell.columns, [&](auto tag, std::size_t i) HWY_ATTR {
            const auto h =
                hn::LoadU(tag, &hidden[row][i]) * fast_tanh(tag, hn::LoadU(tag, &cell[row][i]));
            hn::StoreU(h, tag, &hidden[row][i]);
            hn::StoreU(h + hn::LoadU(tag, &sum[row][i]), tag, &sum[row][i]);
        });
    }
}

/// y = combine(silu(x), y)
template <class Combine>
HWY_INLINE void with_silu(ConstMatrixView x, MatrixView y, Combine combine) {
    for (std::size_t row = 0; row < x.rows; ++row) {
        for_each_vector(x.columns, [&](auto tag, std::size_t i) HWY_ATTR {
            const auto v = hn::LoadU(tag, &x[row][i]);
            hn::StoreU(combine(v * fast_sigmoid(tag, v), hn::LoadU(tag, &y[row][i])), tag,
                       &y[row][i]);
        });
    }
}

void gate_by_silu(ConstMatrixView gate, MatrixView value) {
    with_silu(gate, value, [](auto a, auto b) HWY_ATTR { return a * b; });
}

void add_silu(ConstMatrixView x, MatrixView sum) {
    with_silu(x, sum, [](auto a, auto b) HWY_ATTR { return a + b; });
}

void sigmoid(std::span<float> x) {
    for_each_vector(x.size(), [&](auto tag, std::size_t i) HWY_ATTR {
        const auto one = hn::Set(tag, 1);
        const auto exponent = hn::Min(hn::Abs(hn::LoadU(tag, &x[i])), hn::Set(tag, 30));
        const auto small = one / (one + hn::Exp(tag, exponent));
        hn::StoreU(hn::IfThenElse(hn::LoadU(tag, &x[i]) < hn::Zero(tag), small, one - small), tag,
                   &x[i]);
    });
}

}  // namespace leeward::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <stdexcept>

namespace leeward::kernels {

HWY_EXPORT(quantise);
HWY_EXPORT(dense);
HWY_EXPORT(layer_norm);
HWY_EXPORT(lstm_step);
HWY_EXPORT(gate_by_silu);
HWY_EXPORT(add_silu);
HWY_EXPORT(sigmoid);

Dense::Dense(ConstMatrixView weights, std::span<const float> biases)
    : pairs((weights.columns + 1) / 2, (weights.rows + 15) / 16 * 16),
      scale(1, width()),
      bias(1, width()) {
    if (weights.columns > kMostInputs) {
        throw std::invalid_argument("a dense layer has too many inputs");
    }
    std::ranges::copy(biases, bias[0].begin());
    std::array<std::int16_t, kMostInputs> row{};
    for (std::size_t output = 0; output < weights.rows; ++output) {
        HWY_DYNAMIC_DISPATCH(quantise)(weights.row_range(output, 1), row.data(), &scale[0][output]);
        for (std::size_t k = 0; k < pairs.rows(); ++k) {
            std::memcpy(&pairs[k][output], &row[2 * k], sizeof(std::int32_t));
        }
    }
}

void dense(const Dense& layer, ConstMatrixView in, MatrixView out) {
    HWY_DYNAMIC_DISPATCH(dense)(layer, in, out, false);
}

void add_dense(const Dense& layer, ConstMatrixView in, MatrixView out) {
    HWY_DYNAMIC_DISPATCH(dense)(layer, in, out, true);
}

void layer_norm(ConstMatrixView in, MatrixView out) { HWY_DYNAMIC_DISPATCH(layer_norm)(in, out); }

void lstm_step(ConstMatrixView gates, MatrixView cell, MatrixView hidden, MatrixView sum) {
    HWY_DYNAMIC_DISPATCH(lstm_step)(gates, cell, hidden, sum);
}

void gate_by_silu(ConstMatrixView gate, MatrixView value) {
    HWY_DYNAMIC_DISPATCH(gate_by_silu)(gate, value);
}

void add_silu(ConstMatrixView x, MatrixView sum) { HWY_DYNAMIC_DISPATCH(add_silu)(x, sum); }

void sigmoid(std::span<float> x) { HWY_DYNAMIC_DISPATCH(sigmoid)(x); }

}  // namespace leeward::kernels
#endif
