#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "dsp/matrix.h"

namespace leeward {

inline double dot(std::span<const float> a, std::span<const float> b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                                 std::multiplies<double>());
}

/// 0 for no values.
inline double mean(std::span<const float> x) {
    return std::reduce(x.begin(), x.end(), 0.0, std::plus<double>()) /
           static_cast<double>(std::max<std::size_t>(x.size(), 1));
}

inline double energy(std::span<const float> x) { return dot(x, x); }

inline double energy(ConstMatrixView x) {
    double total = 0;
    for (std::size_t row = 0; row < x.rows; ++row) {
        total += energy(x[row]);
    }
    return total;
}

inline float peak(ConstMatrixView x) {
    float largest = 0;
    for (std::size_t row = 0; row < x.rows; ++row) {
        for (const float value : x[row]) {
            largest = std::max(largest, std::abs(value));
        }
    }
    return largest;
}

}  // namespace leeward
