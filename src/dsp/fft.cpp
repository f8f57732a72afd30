#include "dsp/fft.h"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/fft.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leeward::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, RealFft::kMostFrames>;
constexpr std::size_t kLanes = hn::MaxLanes(Tag());

/// KISS FFT is a template on its number type. Here the number is a vector.
namespace on_vectors {

struct Number {
    Number() = default;
    Number(float x) : lanes(hn::Set(Tag(), x)) {}  // NOLINT(google-explicit-constructor)
    explicit Number(hn::Vec<Tag> x) : lanes(x) {}

    alignas(sizeof(hn::Vec<Tag>)) hn::Vec<Tag> lanes;
};

HWY_INLINE Number operator+(Number a, Number b) { return Number(a.lanes + b.lanes); }
HWY_INLINE Number operator-(Number a, Number b) { return Number(a.lanes - b.lanes); }
HWY_INLINE Number operator*(Number a, Number b) { return Number(a.lanes * b.lanes); }
HWY_INLINE Number operator/(Number a, Number b) { return Number(a.lanes / b.lanes); }
HWY_INLINE Number operator-(Number a) { return Number(hn::Neg(a.lanes)); }

/// The names that KISS FFT looks up. The standard's complex numbers hold only scalars.
namespace std {

using ::std::size_t;
using ::std::swap;
using ::std::vector;

template <class T>
struct complex {
    complex() = default;
    HWY_INLINE complex(T x, T y) : re(x), im(y) {}
    HWY_INLINE T real() const { return re; }
    HWY_INLINE T imag() const { return im; }
    HWY_INLINE complex operator+(complex z) const { return {re + z.re, im + z.im}; }
    HWY_INLINE complex operator-(complex z) const { return {re - z.re, im - z.im}; }
    HWY_INLINE complex operator*(T x) const { return {re * x, im * x}; }
    HWY_INLINE complex operator*(complex z) const {
        return {re * z.re - im * z.im, re * z.im + im * z.re};
    }
    HWY_INLINE void operator+=(complex z) { *this = *this + z; }
    HWY_INLINE void operator*=(T x) { *this = *this * x; }

    T re;
    T im;
};

using Complex = complex<Number>;

HWY_INLINE Complex operator*(Number x, Complex z) { return z * x; }
HWY_INLINE Complex conj(Complex z) { return {z.re, -z.im}; }
// These two make constants, which are the same in every lane. The exponent is always imaginary.
HWY_INLINE Number acos(Number x) { return ::std::acos(hn::GetLane(x.lanes)); }
HWY_INLINE Complex exp(Complex z) {
    return {::std::cos(hn::GetLane(z.im.lanes)), ::std::sin(hn::GetLane(z.im.lanes))};
}

}  // namespace std

#undef KISSFFT_CLASS_HH  // it is compiled once for each instruction set
#include <kissfft.hh>

}  // namespace on_vectors

constexpr std::size_t kSide = kLanes >= 4 ? 4 : 1;

/// from(k) and to(k) point to the rows of two squares of kSide.
template <class From, class To>
HWY_INLINE void transpose_square(From from, To to) {
#if HWY_TARGET == HWY_SCALAR
    *to(0) = *from(0);
#else
    const hn::FixedTag<float, kSide> tag;
    const auto zip = [&](auto a, auto b) HWY_ATTR {
        return std::pair(hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b));
    };
    const auto even = zip(hn::LoadU(tag, from(0)), hn::LoadU(tag, from(2)));
    const auto odd = zip(hn::LoadU(tag, from(1)), hn::LoadU(tag, from(3)));
    const auto low = zip(even.first, odd.first);
    const auto high = zip(even.second, odd.second);
    hn::StoreU(low.first, tag, to(0));
    hn::StoreU(low.second, tag, to(1));
    hn::StoreU(high.first, tag, to(2));
    hn::StoreU(high.second, tag, to(3));
#endif
}

class VectorFft final : public RealFft {
public:
    explicit VectorFft(std::size_t size)
        : half_(size / 2), plan_(half_, false), samples_(half_), bins_(half_ + 1), turns_(half_) {
        for (std::size_t k = 0; k < half_; ++k) {
            turns_[k] = std::polar(
                1.0, std::numbers::pi * static_cast<double>(k) / static_cast<double>(half_));
        }
    }

    void forward(ConstMatrixView frames, Spectra spectra) noexcept override {
        for (std::size_t first = 0; first < frames.rows; first += kLanes) {
            const std::size_t count = std::min(kLanes, frames.rows - first);
            into_lanes(frames.row_range(first, count), samples_);
            plan_.transform_real(&samples_[0].re, bins_.data());
            // The highest bin is real, and comes as the lowest one's imaginary part.
            bins_[half_] = {bins_[0].im, 0};
            bins_[0].im = 0;
            out_of_lanes(bins_, as_floats<float>(spectra.row_range(first, count)));
        }
    }

    void inverse(ConstSpectra spectra, MatrixView frames) noexcept override {
        for (std::size_t first = 0; first < frames.rows; first += kLanes) {
            const std::size_t count = std::min(kLanes, frames.rows - first);
            into_lanes(as_floats<const float>(spectra.row_range(first, count)), bins_);
            for (std::size_t k = spectra.columns; k <= half_; ++k) {
                bins_[k] = {0, 0};
            }
            bins_[0].im = bins_[half_].im = 0;
            // The DFT Z of x[2n] + i x[2n + 1], in reverse order, so that a forward transform
            // inverts it: Z[k] = X[k] + X*[N - k] + i exp(i pi k / N) (X[k] - X*[N - k]).
            for (std::size_t k = 0; k < half_; ++k) {
                const Complex mirror = conj(bins_[half_ - k]);
                const Complex turn(-turns_[k].imag(), turns_[k].real());
                samples_[k == 0 ? 0 : half_ - k] = bins_[k] + mirror + turn * (bins_[k] - mirror);
            }
            plan_.transform(samples_.data(), bins_.data());
            out_of_lanes(bins_, frames.row_range(first, count));
        }
    }

private:
    using Complex = on_vectors::std::Complex;
    using Buffer = std::vector<Complex>;

    template <class Float, class T>
    static View<Float> as_floats(View<T> spectra) {
        return {reinterpret_cast<Float*>(spectra.data), spectra.rows, 2 * spectra.columns,
                2 * spectra.stride};
    }

    /// Spare lanes repeat the last row.
    template <class Float>
    static std::array<Float*, kLanes> rows_of(View<Float> view) {
        std::array<Float*, kLanes> rows{};
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
            rows[lane] = view[std::min(lane, view.rows - 1)].data();
        }
        return rows;
    }

    /// Calls square(lane, i) for squares of kSide lanes by kSide values, and single(lane, i) for
    /// the rest.
    template <class Squares, class Singles>
    static HWY_INLINE void cover(std::size_t values, Squares square, Singles single) {
        std::size_t i = 0;
        for (; i + kSide <= values; i += kSide) {
            for (std::size_t lane = 0; lane < kLanes; lane += kSide) {
                square(lane, i);
            }
        }
        for (; i < values; ++i) {
            for (std::size_t lane = 0; lane < kLanes; ++lane) {
                single(lane, i);
            }
        }
    }

    static void into_lanes(ConstMatrixView from, Buffer& to) {
        const auto rows = rows_of(from);
        auto* values = reinterpret_cast<float*>(to.data());
        cover(
            from.columns,
            [&](std::size_t lane, std::size_t i) HWY_ATTR {
                transpose_square([&](std::size_t k) { return rows[lane + k] + i; },
                                 [&](std::size_t k) { return values + (i + k) * kLanes + lane; });
            },
            [&](std::size_t lane, std::size_t i) { values[i * kLanes + lane] = rows[lane][i]; });
    }

    static void out_of_lanes(const Buffer& from, MatrixView to) {
        const auto rows = rows_of(to);
        const auto* values = reinterpret_cast<const float*>(from.data());
        cover(
            to.columns,
            [&](std::size_t lane, std::size_t i) HWY_ATTR {
                transpose_square([&](std::size_t k) { return values + (i + k) * kLanes + lane; },
                                 [&](std::size_t k) { return rows[lane + k] + i; });
            },
            [&](std::size_t lane, std::size_t i) { rows[lane][i] = values[i * kLanes + lane]; });
    }

    std::size_t half_;
    on_vectors::kissfft<on_vectors::Number> plan_;
    Buffer samples_;
    Buffer bins_;
    std::vector<std::complex<float>> turns_;
};

std::unique_ptr<RealFft> make_fft(std::size_t size) { return std::make_unique<VectorFft>(size); }

}  // namespace leeward::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leeward {

HWY_EXPORT(make_fft);

bool RealFft::is_fast(std::size_t size) {
    for (const std::size_t factor : {2, 3, 5}) {
        while (size > 1 && size % factor == 0) {
            size /= factor;
        }
    }
    return size == 1;
}

std::unique_ptr<RealFft> RealFft::make(std::size_t size) {
    return HWY_DYNAMIC_DISPATCH(make_fft)(size);
}

}  // namespace leeward
#endif
