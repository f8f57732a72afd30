// Loops that the kernels share. Highway includes this once for each instruction set.
#if defined(LEEWARD_DSP_VECTOR_LOOPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LEEWARD_DSP_VECTOR_LOOPS_INL_H
#undef LEEWARD_DSP_VECTOR_LOOPS_INL_H
#else
#define LEEWARD_DSP_VECTOR_LOOPS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace leeward::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<float>;
using Narrow = hn::CappedTag<float, 8>;
using Single = hn::CappedTag<float, 1>;
constexpr std::size_t kLanes = hn::MaxLanes(Wide());

/// Calls step(tag, i) over [first, count), with narrower vectors at the end.
template <class Step>
HWY_INLINE void for_each_vector(std::size_t count, Step step, std::size_t first = 0) {
    std::size_t i = first;
    for (; i + kLanes <= count; i += kLanes) {
        step(Wide(), i);
    }
    for (; i + hn::MaxLanes(Narrow()) <= count; i += hn::MaxLanes(Narrow())) {
        step(Narrow(), i);
    }
    for (; i < count; ++i) {
        step(Single(), i);
    }
}

template <class Tag>
HWY_INLINE float sum_of_lanes(Tag tag, hn::Vec<Tag> v) {
    return hn::GetLane(hn::SumOfLanes(tag, v));
}

/// The sum over a row of term(tag, i).
template <class Term>
HWY_INLINE float row_sum(std::size_t count, Term term) {
    auto wide = hn::Zero(Wide());
    float rest = 0;
    for_each_vector(count, [&](auto tag, std::size_t i) HWY_ATTR {
        if constexpr (std::is_same_v<decltype(tag), Wide>) {
            wide += term(tag, i);
        } else {
            rest += sum_of_lanes(tag, term(tag, i));
        }
    });
    return rest + sum_of_lanes(Wide(), wide);
}

/// Fills a block of kRows by kVectors of a matrix product, with its sums held in registers.
/// `Product` says how to start a sum, load each factor, add a term and store the result.
template <std::size_t kRows, std::size_t kVectors, class Tag, class Product>
HWY_INLINE void product_tile(Tag tag, const Product& product, std::size_t row, std::size_t column) {
    constexpr std::size_t kStep = hn::MaxLanes(Tag());
    // std::array is compiled for no instruction set, so it cannot construct NEON's vectors.
    decltype(product.start(tag, 0, 0)) sums[kRows][kVectors];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kRows; ++r) {
#pragma GCC unroll 8
        for (std::size_t v = 0; v < kVectors; ++v) {
            sums[r][v] = product.start(tag, row + r, column + v * kStep);
        }
    }
    for (std::size_t k = 0; k < product.depth; ++k) {
        decltype(product.right(tag, 0, 0)) right[kVectors];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 8
        for (std::size_t v = 0; v < kVectors; ++v) {
            right[v] = product.right(tag, k, column + v * kStep);
        }
#pragma GCC unroll 8
        for (std::size_t r = 0; r < kRows; ++r) {
            const auto left = product.left(tag, row + r, k);
#pragma GCC unroll 8
            for (std::size_t v = 0; v < kVectors; ++v) {
                sums[r][v] = product.add(tag, left, right[v], sums[r][v]);
            }
        }
    }
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kRows; ++r) {
#pragma GCC unroll 8
        for (std::size_t v = 0; v < kVectors; ++v) {
            product.store(tag, sums[r][v], row + r, column + v * kStep);
        }
    }
}

template <std::size_t kVectors, class Tag, class Product>
HWY_NOINLINE void product_columns(Tag tag, const Product product, std::size_t rows,
                                  std::size_t column) {
    std::size_t row = 0;
    for (; row + 6 <= rows && row + 8 != rows && row + 7 != rows; row += 6) {
        product_tile<6, kVectors>(tag, product, row, column);
    }
    for (; row + 4 <= rows; row += 4) {
        product_tile<4, kVectors>(tag, product, row, column);
    }
    for (; row + 3 <= rows; row += 3) {
        product_tile<3, kVectors>(tag, product, row, column);
    }
    for (; row < rows; ++row) {
        product_tile<1, kVectors>(tag, product, row, column);
    }
}

/// Each entry is one chain of additions in order of k, whatever tile it falls in.
template <class Product>
HWY_INLINE void tiled_product(const Product& product, std::size_t rows, std::size_t columns) {
    std::size_t column = 0;
    if constexpr (kLanes == 16) {  // AVX-512 has the registers for 24 sums
        for (; column + 4 * kLanes <= columns; column += 4 * kLanes) {
            product_columns<4>(Wide(), product, rows, column);
        }
    }
    for (; column + 2 * kLanes <= columns; column += 2 * kLanes) {
        product_columns<2>(Wide(), product, rows, column);
    }
    for_each_vector(
        columns,
        [&](auto tag, std::size_t i) HWY_ATTR { product_columns<1>(tag, product, rows, i); },
        column);
}

}  // namespace leeward::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
