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
        steps[row] = std::sqrt(steps[row] + 1e-12F) * (1 / Dense::kLength);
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

template <class Tag>
using Words = hn::RebindToSigned<Tag>;

template <class V>
HWY_INLINE V low_half(V words) {
    return hn::ShiftRight<16>(hn::ShiftLeft<16>(words));
}

/// The factors of a product in which each 32-bit word holds several values.
struct PackedFactors {
    View<const std::byte> inputs;
    View<const std::int32_t> panels;
    std::size_t depth;

    template <class T>
    PackedFactors(View<T> rows, const Array<std::int32_t>& weights)
        : inputs{reinterpret_cast<const std::byte*>(rows.data), rows.rows, rows.columns * sizeof(T),
                 rows.stride * sizeof(T)},
          panels(weights.view()),
          depth(weights.columns() / Dense::kPanel) {}

    template <class Tag>
    HWY_INLINE auto left(Tag /*tag*/, std::size_t row, std::size_t k) const {
        std::int32_t word = 0;
        std::memcpy(&word, inputs[row].data() + k * sizeof word, sizeof word);
        return hn::Set(Words<Tag>(), word);
    }
    template <class Tag>
    HWY_INLINE auto right(Tag /*tag*/, std::size_t k, std::size_t column) const {
        const std::int32_t* panel = panels[column / Dense::kPanel].data() + column % Dense::kPanel;
        return hn::LoadU(Words<Tag>(), panel + k * Dense::kPanel);
    }
};

struct IntegerProduct : PackedFactors {
    ConstMatrixView input_steps;  ///< (rows, 1)
    const float* scale;
    const float* bias;
    MatrixView out;
    bool accumulate;

    template <class Tag>
    HWY_INLINE static auto start(Tag /*tag*/, std::size_t /*row*/, std::size_t /*column*/) {
        return hn::Zero(Words<Tag>());
    }
    template <class Tag, class V>
    HWY_INLINE static V add(Tag /*tag*/, V x, V y, V sum) {
#if HWY_TARGET == HWY_SCALAR  // it cannot split its one lane in two
        return sum + low_half(x) * low_half(y) + hn::ShiftRight<16>(x) * hn::ShiftRight<16>(y);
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
    const IntegerProduct product{{in, layer.panels},   steps, layer.scale[0].data(),
                                 layer.bias[0].data(), out,   accumulate};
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

/// Calls work(columns), with a constant for the usual number, so that its loops are unrolled.
template <class Work>
HWY_INLINE void with_columns(std::size_t columns, Work work) {
    if (columns == LstmState::kMostWidth) {
        work(std::integral_constant<std::size_t, LstmState::kMostWidth>());
    } else {
        work(columns);
    }
}

/// Calls store(row, i, values), with the normalised values in steps of 1 / `steps_per_unit`.
template <class Store>
HWY_INLINE void normalise(ConstMatrixView in, auto columns, float steps_per_unit, Store store) {
    const Wide tag;
    const float per_column = 1 / static_cast<float>(columns);
    std::array<float, kRowsAtOnce> means;
    std::array<float, kRowsAtOnce> scales;
    for (std::size_t first = 0; first < in.rows; first += kRowsAtOnce) {
        const ConstMatrixView x = in.row_range(first, std::min(kRowsAtOnce, in.rows - first));
        for (std::size_t row = 0; row < x.rows; ++row) {
            auto sum = hn::Zero(tag);
            auto squares = hn::Zero(tag);
            for (std::size_t i = 0; i < columns; i += kLanes) {
                const auto v = hn::LoadU(tag, x[row].data() + i);
                sum += v;
                squares = hn::MulAdd(v, v, squares);
            }
            means[row] = sum_of_lanes(tag, sum);
            scales[row] = sum_of_lanes(tag, squares);
        }
        for (std::size_t row = 0; row < x.rows; ++row) {
            means[row] *= per_column;
            const float variance = scales[row] * per_column - means[row] * means[row];
            scales[row] = steps_per_unit / std::sqrt(std::max(variance, 0.0F) + 1e-5F);
        }
        for (std::size_t row = 0; row < x.rows; ++row) {
            const float* values = x[row].data();
            const auto scale = hn::Set(tag, scales[row]);
            const auto shift = hn::Set(tag, -scales[row] * means[row]);
            for (std::size_t i = 0; i < columns; i += kLanes) {
                store(first + row, i, hn::MulAdd(hn::LoadU(tag, values + i), scale, shift));
            }
        }
    }
}

void layer_norm(ConstMatrixView in, Integers out) {
    with_columns(in.columns, [=](auto columns) HWY_ATTR {
        normalise(in, columns, kStepsPerUnit,
                  [=](std::size_t row, std::size_t i, auto values)
                      HWY_ATTR { store_rounded(Wide(), values, out[row].data() + i); });
    });
}

/// gain tanh(x / stretch), by Lambert's continued fraction cut at x^5. It is within 0.0014 of the
/// gain, which it reaches at the clamp.
template <class Tag, class V>
HWY_INLINE V scaled_tanh(Tag tag, V unclamped, float gain, float stretch) {
    const auto constant = [=](float value) HWY_ATTR { return hn::Set(tag, value); };
    const float limit = 3.6467F * stretch;
    const float unit = stretch * stretch;
    const float divisor = stretch / gain;
    const V x = hn::Min(hn::Max(unclamped, constant(-limit)), constant(limit));
    const V s = x * x;
    const V top = hn::MulAdd(s + constant(105 * unit), s, constant(945 * unit * unit));
    const V inner = hn::MulAdd(s, constant(15 * divisor), constant(420 * unit * divisor));
    return x * top / hn::MulAdd(inner, s, constant(945 * unit * unit * divisor));
}

template <class Tag, class V>
HWY_INLINE V fast_tanh(Tag tag, V x) {
    return scaled_tanh(tag, x, 1, 1);
}

template <class Tag, class V>
HWY_INLINE V fast_sigmoid(Tag tag, V x) {
    return scaled_tanh(tag, x, 0.5F, 2) + hn::Set(tag, 0.5F);
}

/// In each 16-bit lane, the sum of two products of an unsigned byte of x and a signed one of y.
/// Highway has this from release 1.0.5 only.
template <class Tag, class V>
HWY_INLINE V byte_products([[maybe_unused]] Tag tag, V x, V y) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    if constexpr (sizeof x == 64) {
        return V{_mm512_maddubs_epi16(x.raw, y.raw)};
    } else if constexpr (sizeof x == 32) {
        return V{_mm256_maddubs_epi16(x.raw, y.raw)};
    } else {
        return V{_mm_maddubs_epi16(x.raw, y.raw)};
    }
#else
    const V byte = hn::Set(tag, 0xFF);
    return hn::And(x, byte) * hn::ShiftRight<8>(hn::ShiftLeft<8>(y)) +
           hn::And(hn::ShiftRight<8>(x), byte) * hn::ShiftRight<8>(y);
#endif
}

/// A sum may wrap around on its way, since it ends within 16 bits.
struct ByteProduct : PackedFactors {
    const std::int32_t* initial;
    ConstMatrixView input_steps;  ///< (rows, 1)
    const float* scale;
    const float* bias;
    MatrixView out;

    template <class Tag>
    HWY_INLINE auto start(Tag /*tag*/, std::size_t /*row*/, std::size_t column) const {
        return hn::LoadU(Words<Tag>(), initial + column);
    }
    template <class Tag, class V>
    HWY_INLINE static V add(Tag /*tag*/, V x, V y, V sum) {
#if HWY_TARGET == HWY_SCALAR
        const hn::Rebind<std::int16_t, Tag> shorts;
        const auto half = [&](int shift) {
            const auto of = [&](V v) { return hn::Set(shorts, hn::GetLane(v) >> shift); };
            const auto total = of(sum) + byte_products(shorts, of(x), of(y));
            return static_cast<std::uint16_t>(hn::GetLane(total)) << shift;
        };
        return hn::Set(Words<Tag>(), half(0) | half(16));
#else
        const hn::Repartition<std::int16_t, Tag> shorts;
        const auto products = byte_products(shorts, hn::BitCast(shorts, x), hn::BitCast(shorts, y));
        return hn::BitCast(Words<Tag>(), hn::BitCast(shorts, sum) + products);
#endif
    }
    HWY_INLINE void store(auto tag, auto sums, std::size_t row, std::size_t column) const {
        const auto put = [&](auto sum, std::size_t at) HWY_ATTR {
            const auto factor = hn::LoadU(tag, scale + at) * hn::Set(tag, input_steps[row][0]);
            hn::StoreU(hn::MulAdd(hn::ConvertTo(tag, sum), factor, hn::LoadU(tag, bias + at)), tag,
                       out[row].data() + at);
        };
        put(low_half(sums), column);
        put(hn::ShiftRight<16>(sums), out.columns / 2 + column);
    }
};

/// Each word holds the two values twice, once for each of the outputs that share a weight's word.
template <class V>
HWY_INLINE void store_byte_pairs(V first, V second, std::int32_t* to) {
    const Words<Wide> tag;
    const auto pair = hn::NearestInt(first) + hn::ShiftLeft<8>(hn::NearestInt(second)) +
                      hn::Set(tag, ByteDense::kZero * 0x101);
    hn::StoreU(hn::Or(pair, hn::ShiftLeft<16>(pair)), tag, to);
}

void multiply_bytes(const ByteDense& layer, View<std::int32_t> words, ConstMatrixView steps,
                    MatrixView out) {
    const ByteProduct product{
        {words, layer.panels}, layer.start[0].data(), steps,
        layer.scale[0].data(), layer.bias[0].data(),  out.column_range(0, layer.width())};
    tiled_product(product, words.rows, layer.width() / 2);
}

void byte_dense(const ByteDense& layer, ConstMatrixView in, MatrixView out) {
    const Wide tag;
    const std::size_t half = in.columns / 2;
    alignas(64) std::array<std::int32_t, kRowsAtOnce * Dense::kMostInputs / 2> words;
    std::array<float, kRowsAtOnce> steps;
    for (std::size_t first = 0; first < in.rows; first += kRowsAtOnce) {
        const ConstMatrixView x = in.row_range(first, std::min(kRowsAtOnce, in.rows - first));
        for (std::size_t row = 0; row < x.rows; ++row) {
            auto squares = hn::Zero(tag);
            auto peak = hn::Set(tag, 1e-6F);
            for (std::size_t i = 0; i < x.columns; i += kLanes) {
                const auto v = hn::LoadU(tag, &x[row][i]);
                squares = hn::MulAdd(v, v, squares);
                peak = hn::Max(peak, hn::Abs(v));
            }
            steps[row] = std::max(std::sqrt(sum_of_lanes(tag, squares)) / ByteDense::kLength,
                                  hn::GetLane(hn::MaxOfLanes(tag, peak)) / 127);
        }
        for (std::size_t row = 0; row < x.rows; ++row) {
            const auto scale = hn::Set(tag, 1 / steps[row]);
            for (std::size_t i = 0; i < half; i += kLanes) {
                store_byte_pairs(hn::LoadU(tag, &x[row][i]) * scale,
                                 hn::LoadU(tag, &x[row][half + i]) * scale, &words[row * half + i]);
            }
        }
        multiply_bytes(layer, {words.data(), x.rows, half, half}, {steps.data(), x.rows, 1, 1},
                       out.row_range(first, x.rows));
    }
}

void add_lstm(const ByteDense& layer, LstmState& state, MatrixView x) {
    static constexpr float kStep = 1.0F / 16;
    const Wide tag;
    const std::size_t width = x.columns;
    const MatrixView cell = state.cell.view();
    const MatrixView output = state.output.view();
    const MatrixView gates = state.gates.view();
    const View<std::int32_t> words = state.words.view();

    with_columns(width, [=](auto columns) HWY_ATTR {
        normalise(x, columns, 1 / kStep, [=](std::size_t row, std::size_t i, auto values) HWY_ATTR {
            store_byte_pairs(values, hn::LoadU(tag, &output[row][i]) * hn::Set(tag, 1 / kStep),
                             &words[row][i]);
        });
    });
    multiply_bytes(layer, words, {&kStep, x.rows, 1, 0}, gates);

    // In short passes, so that one division need not wait for another.
    const auto for_each = [=](auto step) HWY_ATTR {
        for (std::size_t row = 0; row < x.rows; ++row) {
            for (std::size_t i = 0; i < width; i += kLanes) {
                step(row, i, [=](std::size_t which) HWY_ATTR {
                    return hn::LoadU(tag, &gates[row][which * width + i]);
                });
            }
        }
    };
    for_each([=](std::size_t row, std::size_t i, auto gate) HWY_ATTR {
        const auto news = fast_sigmoid(tag, gate(0)) * fast_tanh(tag, gate(2));
        hn::StoreU(hn::MulAdd(fast_sigmoid(tag, gate(1)), hn::LoadU(tag, &cell[row][i]), news), tag,
                   &cell[row][i]);
    });
    for_each([=](std::size_t row, std::size_t i, auto gate) HWY_ATTR {
        const auto h = fast_sigmoid(tag, gate(3)) * fast_tanh(tag, hn::LoadU(tag, &cell[row][i]));
        hn::StoreU(h, tag, &output[row][i]);
        hn::StoreU(h + hn::LoadU(tag, &x[row][i]), tag, &x[row][i]);
    });
}

void trade(std::span<const float> change, std::span<float> first, std::span<float> second) {
    for_each_vector(change.size(), [=](auto tag, std::size_t i) HWY_ATTR {
        const auto amount = hn::LoadU(tag, &change[i]);
        hn::StoreU(hn::LoadU(tag, &first[i]) + amount, tag, &first[i]);
        hn::StoreU(hn::LoadU(tag, &second[i]) - amount, tag, &second[i]);
    });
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
namespace leeward::kernels {

HWY_EXPORT(integer_dense);
HWY_EXPORT(dense);
HWY_EXPORT(layer_norm);
HWY_EXPORT(byte_dense);
HWY_EXPORT(add_lstm);
HWY_EXPORT(trade);
HWY_EXPORT(gate_by_silu);
HWY_EXPORT(add_silu);
HWY_EXPORT(sigmoid);

LstmState::LstmState(std::size_t rows, std::size_t width)
    : cell(rows, width), output(rows, width), words(rows, width), gates(rows, 4 * width) {}

void LstmState::reset() noexcept {
    std::ranges::fill(cell.values(), 0.0F);
    std::ranges::fill(output.values(), 0.0F);
}

void dense(const Dense& layer, ConstMatrixView in, MatrixView out) {
    HWY_DYNAMIC_DISPATCH(dense)(layer, in, out, false);
}

void dense(const Dense& layer, ConstIntegers in, MatrixView out) {
    static constexpr float kStep = 1 / kStepsPerUnit;
    HWY_DYNAMIC_DISPATCH(integer_dense)(layer, in, {&kStep, in.rows, 1, 0}, out, false);
}

void dense(const ByteDense& layer, ConstMatrixView in, MatrixView out) {
    HWY_DYNAMIC_DISPATCH(byte_dense)(layer, in, out);
}

void add_dense(const Dense& layer, ConstMatrixView in, MatrixView out) {
    HWY_DYNAMIC_DISPATCH(dense)(layer, in, out, true);
}

void layer_norm(ConstMatrixView in, Integers out) { HWY_DYNAMIC_DISPATCH(layer_norm)(in, out); }

void add_lstm(const ByteDense& layer, LstmState& state, MatrixView x) {
    HWY_DYNAMIC_DISPATCH(add_lstm)(layer, state, x);
}

void trade(std::span<const float> change, std::span<float> first, std::span<float> second) {
    HWY_DYNAMIC_DISPATCH(trade)(change, first, second);
}

void gate_by_silu(ConstMatrixView gate, MatrixView value) {
    HWY_DYNAMIC_DISPATCH(gate_by_silu)(gate, value);
}

void add_silu(ConstMatrixView x, MatrixView sum) { HWY_DYNAMIC_DISPATCH(add_silu)(x, sum); }

void sigmoid(std::span<float> x) { HWY_DYNAMIC_DISPATCH(sigmoid)(x); }

}  // namespace leeward::kernels
#endif
