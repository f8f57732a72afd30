#include "dsp/kernels.h"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "dsp/vector_loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace leeward::kernels::HWY_NAMESPACE {

struct FloatProduct {
    const float* a;
    std::size_t a_row_step;
    std::size_t a_depth_step;
    std::size_t depth;
    ConstMatrixView b;
    ConstMatrixView initial;
    MatrixView c;

    HWY_INLINE auto start(auto tag, std::size_t row, std::size_t column) const {
        return initial.data == nullptr ? hn::Zero(tag)
                                       : hn::LoadU(tag, initial[row].data() + column);
    }
    HWY_INLINE auto left(auto tag, std::size_t row, std::size_t k) const {
        return hn::Set(tag, a[row * a_row_step + k * a_depth_step]);
    }
    HWY_INLINE auto right(auto tag, std::size_t k, std::size_t column) const {
        return hn::LoadU(tag, b[k].data() + column);
    }
    HWY_INLINE static auto add(auto /*tag*/, auto x, auto y, auto sum) {
        return hn::MulAdd(x, y, sum);
    }
    HWY_INLINE void store(auto tag, auto sum, std::size_t row, std::size_t column) const {
        hn::StoreU(sum, tag, c[row].data() + column);
    }
};

void multiply(ConstMatrixView a, bool transposed, ConstMatrixView b, MatrixView c,
              ConstMatrixView start) {
    const FloatProduct product{.a = a.data,
                               .a_row_step = transposed ? 1 : a.stride,
                               .a_depth_step = transposed ? a.stride : 1,
                               .depth = b.rows,
                               .b = b,
                               .initial = start,
                               .c = c};
    tiled_product(product, c.rows, c.columns);
}

void squared_magnitudes(std::span<const std::complex<float>> x, std::span<float> out) {
    const auto* pairs = reinterpret_cast<const float*>(x.data());
    for_each_vector(x.size(), [&](auto tag, std::size_t i) HWY_ATTR {
        auto real = hn::Zero(tag);
        auto imaginary = hn::Zero(tag);
        hn::LoadInterleaved2(tag, pairs + 2 * i, real, imaginary);
        hn::StoreU(hn::MulAdd(real, real, imaginary * imaginary), tag, &out[i]);
    });
}

float energy(std::span<const float> x) {
    return row_sum(x.size(), [=](auto tag, std::size_t i) HWY_ATTR {
        return hn::LoadU(tag, &x[i]) * hn::LoadU(tag, &x[i]);
    });
}

float squared_distance(std::span<const float> x, std::span<const float> y) {
    return row_sum(x.size(), [=](auto tag, std::size_t i) HWY_ATTR {
        const auto difference = hn::LoadU(tag, &x[i]) - hn::LoadU(tag, &y[i]);
        return difference * difference;
    });
}

float sum(std::span<const float> x) {
    return row_sum(x.size(),
                   [=](auto tag, std::size_t i) HWY_ATTR { return hn::LoadU(tag, &x[i]); });
}

void raise(std::span<float> x, float scale, float exponent) {
    for_each_vector(x.size(), [&](auto tag, std::size_t i) HWY_ATTR {
        const auto base = hn::LoadU(tag, &x[i]) * hn::Set(tag, scale);
        const auto least = hn::Set(tag, 1e-30F);
        const auto result =
            hn::Exp(tag, hn::Log(tag, hn::Max(base, least)) * hn::Set(tag, exponent));
        hn::StoreU(hn::IfThenElseZero(base > least, result), tag, &x[i]);
    });
}

void logarithm(std::span<float> x) {
    for_each_vector(x.size(), [&](auto tag, std::size_t i) HWY_ATTR {
        hn::StoreU(hn::Log(tag, hn::LoadU(tag, &x[i])), tag, &x[i]);
    });
}

/// exp(x) for x <= 0, within 1e-4 of itself, in a third of hn::Exp's steps. It is 2^n 2^f, with n
/// whole and a cubic for f in [-1/2, 1/2]. It stops at exp(-40), clear of the slow denormals.
template <class Tag, class V>
HWY_INLINE V quick_exp(Tag tag, V x) {
    const V power = hn::Max(x, hn::Set(tag, -40)) * hn::Set(tag, std::numbers::log2e_v<float>);
    const auto whole = hn::NearestInt(power);
    const V f = power - hn::ConvertTo(tag, whole);
    V cubic = hn::MulAdd(f, hn::Set(tag, 0.05517167F), hn::Set(tag, 0.24261112F));
    cubic =
        hn::MulAdd(hn::MulAdd(cubic, f, hn::Set(tag, 0.69326099F)), f, hn::Set(tag, 0.99992807F));
    return hn::BitCast(tag,
                       hn::BitCast(hn::RebindToSigned<Tag>(), cubic) + hn::ShiftLeft<23>(whole));
}

void log_sum_exp(ConstMatrixView x, std::span<float> out) {
    for_each_vector(x.columns, [&](auto tag, std::size_t i) HWY_ATTR {
        auto highest = hn::LoadU(tag, &x[0][i]);
        for (std::size_t row = 1; row < x.rows; ++row) {
            highest = hn::Max(highest, hn::LoadU(tag, &x[row][i]));
        }
        auto sum = hn::Zero(tag);
        for (std::size_t row = 0; row < x.rows; ++row) {
            sum += quick_exp(tag, hn::LoadU(tag, &x[row][i]) - highest);
        }
        hn::StoreU(highest + hn::Log(tag, sum), tag, &out[i]);
    });
}

void softmax(MatrixView x, std::span<float> log_sum) {
    log_sum_exp(x, log_sum);
    for (std::size_t row = 0; row < x.rows; ++row) {
        for_each_vector(x.columns, [&](auto tag, std::size_t i) HWY_ATTR {
            const auto relative = hn::LoadU(tag, &x[row][i]) - hn::LoadU(tag, &log_sum[i]);
            hn::StoreU(quick_exp(tag, relative), tag, &x[row][i]);
        });
    }
}

double multiplicative_update(MatrixView h, ConstMatrixView data, ConstMatrixView model,
                             std::span<const float> penalty) {
    double total = 0;
    for (std::size_t row = 0; row < h.rows; ++row) {
        total += row_sum(h.columns, [&](auto tag, std::size_t i) HWY_ATTR {
            const auto old = hn::LoadU(tag, &h[row][i]);
            const auto up = hn::LoadU(tag, &data[row][i]);
            const auto down = hn::LoadU(tag, &model[row][i]);
            const auto floor = hn::Set(tag, kFactorFloor);
            const auto updated = old * up / (down + hn::LoadU(tag, &penalty[i]) + floor);
            hn::StoreU(hn::Max(updated, floor), tag, &h[row][i]);
            return old * (down - up - up);
        });
    }
    return total;
}

void normalised_update(MatrixView d, ConstMatrixView data, ConstMatrixView model) {
    for_each_vector(d.columns, [&](auto tag, std::size_t i) HWY_ATTR {
        const auto floor = hn::Set(tag, kFactorFloor);
        auto along_data = hn::Zero(tag);
        auto along_model = hn::Zero(tag);
        for (std::size_t row = 0; row < d.rows; ++row) {
            const auto atom = hn::LoadU(tag, &d[row][i]);
            along_data = hn::MulAdd(atom, hn::LoadU(tag, &data[row][i]), along_data);
            along_model = hn::MulAdd(atom, hn::LoadU(tag, &model[row][i]), along_model);
        }
        auto squares = hn::Zero(tag);
        for (std::size_t row = 0; row < d.rows; ++row) {
            const auto atom = hn::LoadU(tag, &d[row][i]);
            const auto up = hn::MulAdd(atom, along_model, hn::LoadU(tag, &data[row][i]));
            const auto down = hn::MulAdd(atom, along_data, hn::LoadU(tag, &model[row][i]));
            // An atom that nothing uses has both sides near zero, and so stays as it is.
            const auto least = floor * floor;
            const auto updated = atom * ((up + least) / (down + least));
            squares = hn::MulAdd(updated, updated, squares);
            hn::StoreU(updated, tag, &d[row][i]);
        }
        const auto scale = hn::Set(tag, 1) / hn::Sqrt(squares);
        for (std::size_t row = 0; row < d.rows; ++row) {
            hn::StoreU(hn::Max(hn::LoadU(tag, &d[row][i]) * scale, floor), tag, &d[row][i]);
        }
    });
}

}  // namespace leeward::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leeward::kernels {

HWY_EXPORT(multiply);
HWY_EXPORT(squared_magnitudes);
HWY_EXPORT(energy);
HWY_EXPORT(squared_distance);
HWY_EXPORT(sum);
HWY_EXPORT(raise);
HWY_EXPORT(logarithm);
HWY_EXPORT(log_sum_exp);
HWY_EXPORT(softmax);
HWY_EXPORT(multiplicative_update);
HWY_EXPORT(normalised_update);

void multiply(ConstMatrixView a, ConstMatrixView b, MatrixView c, ConstMatrixView start) {
    HWY_DYNAMIC_DISPATCH(multiply)(a, false, b, c, start);
}

void multiply_transposed(ConstMatrixView a, ConstMatrixView b, MatrixView c,
                         ConstMatrixView start) {
    HWY_DYNAMIC_DISPATCH(multiply)(a, true, b, c, start);
}

void squared_magnitudes(std::span<const std::complex<float>> x, std::span<float> out) {
    HWY_DYNAMIC_DISPATCH(squared_magnitudes)(x, out);
}

float energy(std::span<const float> x) { return HWY_DYNAMIC_DISPATCH(energy)(x); }

float energy(std::span<const std::complex<float>> x) {
    return energy(std::span(reinterpret_cast<const float*>(x.data()), 2 * x.size()));
}

float squared_distance(std::span<const float> x, std::span<const float> y) {
    return HWY_DYNAMIC_DISPATCH(squared_distance)(x, y);
}

float sum(std::span<const float> x) { return HWY_DYNAMIC_DISPATCH(sum)(x); }

void raise(std::span<float> x, float scale, float exponent) {
    HWY_DYNAMIC_DISPATCH(raise)(x, scale, exponent);
}

void logarithm(std::span<float> x) { HWY_DYNAMIC_DISPATCH(logarithm)(x); }

void log_sum_exp(ConstMatrixView x, std::span<float> out) {
    HWY_DYNAMIC_DISPATCH(log_sum_exp)(x, out);
}

void softmax(MatrixView x, std::span<float> log_sum) { HWY_DYNAMIC_DISPATCH(softmax)(x, log_sum); }

double multiplicative_update(MatrixView h, ConstMatrixView data, ConstMatrixView model,
                             std::span<const float> penalty) {
    return HWY_DYNAMIC_DISPATCH(multiplicative_update)(h, data, model, penalty);
}

void normalised_update(MatrixView d, ConstMatrixView data, ConstMatrixView model) {
    HWY_DYNAMIC_DISPATCH(normalised_update)(d, data, model);
}

}  // namespace leeward::kernels
#endif
