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

template <class Tag>
HWY_INLINE void store_rounded(Tag /*tag*/, hn::Vec<Tag> x, std::int16_t* to) {
    const hn::Rebind<std::int16_t, Tag> shorts;
    hn::StoreU(hn::DemoteTo(shorts, hn::NearestInt(x)), shorts, to);
}

/// At most kRowsAtOnce rows, each padded to an even length. `steps` gets the value of one integer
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
    for (std::size_t row = 0; row < x.rows; ++row, out += x.columns + x.columns % 2) {
        const float* in = x[row].data();
        const float scale = per_step[row];
        for_each_vector(x.columns, [=](auto tag, std::size_t i) HWY_ATTR {
            store_rounded(tag, hn::LoadU(tag, in + i) * hn::Set(tag, scale), out + i);
        });
        if (x.columns % 2 == 1) {
            out[x.columns] = 0;
        }
    }
}

struct IntegerProduct {
    ConstIntegers inputs;
    ConstMatrixView input_steps;  ///< (rows, 1)
    std::size_t depth;
    View<const std::int32_t> panels;
    const float* scale;
    const float* bias;
    MatrixView out;
    bool accumulate;

    template <class Tag>
    using Words = hn::RebindToSigned<Tag>;

    template <class Tag>
    HWY_INLINE static auto start(Tag /*tag*/, std::size_t /*row*/, std::size_t /*column*/) {
        return hn::Zero(Words<Tag>());
    }
    template <class Tag>
    HWY_INLINE auto left(Tag /*tag*/, std::size_t row, std::size_t k) const {
        std::int32_t pair = 0;
        std::memcpy(&pair, inputs[row].data() + 2 * k, sizeof pair);
        return hn::Set(Words<Tag>(), pair);
    }
    template <class Tag>
    HWY_INLINE auto right(Tag /*tag*/, std::size_t k, std::size_t column) const {
        const std::int32_t* panel = panels[column / Dense::kPanel].data() + column % Dense::kPanel;
        return hn::LoadU(Words<Tag>(), panel + k * Dense::kPanel);
    }
    template <class Tag, class V>
    HWY_INLINE static V add(Tag /*tag*/, V x, V y, V sum) {
#if HWY_TARGET == HWY_SCALAR  // it cannot split its one lane in two
        const auto low = [](V v) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(v)); };
        return sum + low(x) * low(y) + hn::ShiftRight<16>(x) * hn::ShiftRight<16>(y);
#else
        const hn::Repartition<std::int16_t, Tag> shorts;
        V odd = hn::Zero(Words<Tag>());
        const V even =
            hn::ReorderWidenMulAccumulate(Words<Tag>(), hn::BitCast(shorts, x),
                                          hn::BitCast(shorts, y), hn::Zero(Words<Tag>()), odd);
        return sum + hn::RearrangeToOddPlusEven(even, odd);
#endif
    }
    HWY_INLINE void store(auto tag, auto sum, std::size_t row, std::size_t column) const {
        float* to = out[row].data() + column;
        const auto factor = hn::LoadU(tag, scale + column) * hn::Set(tag, input_steps[row][0]);
        const auto y = hn::MulAdd(hn::ConvertTo(tag, sum), factor, hn::LoadU(tag, bias + column));
        hn::StoreU(accumulate ? y + hn::LoadU(tag, to) : y, tag, to);
    }
};

void integer_dense(const Dense& layer, ConstIntegers in, ConstMatrixView steps, MatrixView out,
                   bool accumulate) {
    const IntegerProduct product{.inputs = in,
                                 .input_steps = steps,
                                 .depth = in.columns / 2,
                                 .panels = layer.panels.view(),
                                 .scale = layer.scale[0].data(),
                                 .bias = layer.bias[0].data(),
                                 .out = out,
                                 .accumulate = accumulate};
    tiled_product(product, in.rows, layer.width());
}

void dense(const Dense& layer, ConstMatrixView in, MatrixView out, bool accumulate) {
    alignas(64) std::array<std::int16_t, kRowsAtOnce * Dense::kMostInputs> inputs;
    std::array<float, kRowsAtOnce> steps;
    const std::size_t columns = in.columns + in.columns % 2;
    for (std::size_t first = 0; first < in.rows; first += kRowsAtOnce) {
        const std::size_t rows = std::min(kRowsAtOnce, in.rows - first);
        quantise(in.row_range(first, rows), inputs.data(), steps.data());
        integer_dense(layer, {inputs.data(), rows, columns, columns}, {steps.data(), rows, 1, 1},
                      out.row_range(first, rows), accumulate);
    }
}

void layer_norm(ConstMatrixView in, Integers out) {
    const float per_column = 1 / static_cast<float>(in.columns);
    std::array<float, kRowsAtOnce> means;
    std::array<float, kRowsAtOnce> scales;
    for (std::size_t first = 0; first < in.rows; first += kRowsAtOnce) {
        const ConstMatrixView x = in.row_range(first, std::min(kRowsAtOnce, in.rows - first));
        for (std::size_t row = 0; row < x.rows; ++row) {
            const float* values = x[row].data();
            means[row] = per_column * row_sum(x.columns, [=](auto tag, std::size_t i) HWY_ATTR {
                             return hn::LoadU(tag, values + i);
                         });
        }
        for (std::size_t row = 0; row < x.rows; ++row) {
            const float* values = x[row].data();
            const float mean = means[row];
            scales[row] = row_sum(x.columns, [=](auto tag, std::size_t i) HWY_ATTR {
                const auto centred = hn::LoadU(tag, values + i) - hn::Set(tag, mean);
                return centred * centred;
            });
        }
        for (std::size_t row = 0; row < x.rows; ++row) {
            scales[row] = kStepsPerUnit / std::sqrt(scales[row] * per_column + 1e-5F);
        }
        for (std::size_t row = 0; row < x.rows; ++row) {
            const float* values = x[row].data();
            std::int16_t* to = out[first + row].data();
            const float scale = scales[row];
            const float shift = -scale * means[row];
            for_each_vector(x.columns, [=](auto tag, std::size_t i) HWY_ATTR {
                const auto v = hn::LoadU(tag, values + i);
                store_rounded(tag, hn::MulAdd(v, hn::Set(tag, scale), hn::Set(tag, shift)), to + i);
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

void lstm_step(MatrixView gates, MatrixView cell, Integers hidden, MatrixView sum) {
    const std::size_t width = cell.columns;
    for (std::size_t row = 0; row < cell.rows; ++row) {
        float* all_gates = gates[row].data();
        float* memory = cell[row].data();
        for_each_vector(width, [=](auto tag, std::size_t i) HWY_ATTR {
            const auto gate = [=](std::size_t which) HWY_ATTR {
                return hn::LoadU(tag, all_gates + which * width + i);
            };
            const auto c = hn::MulAdd(fast_sigmoid(tag, gate(1)), hn::LoadU(tag, memory + i),
                                      fast_sigmoid(tag, gate(0)) * fast_tanh(tag, gate(2)));
            hn::StoreU(c, tag, memory + i);
            hn::StoreU(fast_sigmoid(tag, gate(3)), tag, all_gates + i);
        });
    }
    // A second pass, so that one division need not wait for another.
    for (std::size_t row = 0; row < cell.rows; ++row) {
        const float* openings = gates[row].data();
        const float* memory = cell[row].data();
        std::int16_t* output = hidden[row].data();
        float* total = sum[row].data();
        for_each_vector(width, [=](auto tag, std::size_t i) HWY_ATTR {
            const auto h =
                hn::LoadU(tag, openings + i) * fast_tanh(tag, hn::LoadU(tag, memory + i));
            store_rounded(tag, h * hn::Set(tag, kStepsPerUnit), output + i);
            hn::StoreU(h + hn::LoadU(tag, total + i), tag, total + i);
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
HWY_EXPORT(integer_dense);
HWY_EXPORT(dense);
HWY_EXPORT(layer_norm);
HWY_EXPORT(lstm_step);
HWY_EXPORT(gate_by_silu);
HWY_EXPORT(add_silu);
HWY_EXPORT(sigmoid);

Dense::Dense(ConstMatrixView weights, std::span<const float> biases)
    : inputs(weights.columns),
      panels((weights.rows + kPanel - 1) / kPanel, (inputs + 1) / 2 * kPanel),
      scale(1, panels.rows() * kPanel),
      bias(1, width()) {
    if (weights.columns > kMostInputs) {
        throw std::invalid_argument("a dense layer has too many inputs");
    }
    std::ranges::copy(biases, bias[0].begin());
    std::array<std::int16_t, kMostInputs> row{};
    for (std::size_t output = 0; output < weights.rows; ++output) {
        HWY_DYNAMIC_DISPATCH(quantise)(weights.row_range(output, 1), row.data(), &scale[0][output]);
        for (std::size_t k = 0; 2 * k < inputs; ++k) {
            std::memcpy(&panels[output / kPanel][k * kPanel + output % kPanel], &row[2 * k],
                        sizeof(std::int32_t));
        }
    }
}

void dense(const Dense& layer, ConstMatrixView in, MatrixView out) {
    HWY_DYNAMIC_DISPATCH(dense)(layer, in, out, false);
}

void dense(const Dense& layer, ConstIntegers in, MatrixView out) {
    static constexpr float kStep = 1 / kStepsPerUnit;
    HWY_DYNAMIC_DISPATCH(integer_dense)(layer, in, {&kStep, in.rows, 1, 0}, out, false);
}

void add_dense(const Dense& layer, ConstMatrixView in, MatrixView out) {
    HWY_DYNAMIC_DISPATCH(dense)(layer, in, out, true);
}

void layer_norm(ConstMatrixView in, Integers out) { HWY_DYNAMIC_DISPATCH(layer_norm)(in, out); }

void lstm_step(MatrixView gates, MatrixView cell, Integers hidden, MatrixView sum) {
    HWY_DYNAMIC_DISPATCH(lstm_step)(gates, cell, hidden, sum);
}

void gate_by_silu(ConstMatrixView gate, MatrixView value) {
    HWY_DYNAMIC_DISPATCH(gate_by_silu)(gate, value);
}

void add_silu(ConstMatrixView x, MatrixView sum) { HWY_DYNAMIC_DISPATCH(add_silu)(x, sum); }

void sigmoid(std::span<float> x) { HWY_DYNAMIC_DISPATCH(sigmoid)(x); }

}  // namespace leeward::kernels
#endif
