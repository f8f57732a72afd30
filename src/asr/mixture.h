#pragma once

// Mixtures of diagonal Gaussians. The log of a weighted Gaussian is linear in a frame's terms
// (x, x^2, 1), so scoring many frames is one matrix product, and so is gathering their statistics.

#include <array>

#include "asr/features.h"

namespace leeward::asr {

constexpr std::size_t kTerms = 2 * kFeatures + 1;
constexpr std::size_t kMostGaussians = 256;

/// (Gaussians, kTerms): mean / variance, then -1 / (2 variance), then the constant.
using Mixture = Matrix;

/// The least variance that each feature may have.
using VarianceFloor = std::array<double, kFeatures>;

/// The sums of the terms over some frames.
struct Moments {
    std::array<double, kTerms> sums{};

    void add(std::span<const float> frame);
    Moments& operator+=(const Moments& other);
    double count() const { return sums.back(); }
    double mean(std::size_t i) const { return sums[i] / count(); }
    double variance(std::size_t i) const {
        return sums[kFeatures + i] / count() - mean(i) * mean(i);
    }
    /// Of the frames under the one Gaussian that fits them best, less a constant for each frame.
    double log_likelihood(const VarianceFloor& floor) const;
};

/// From (frames, kFeatures) to (kTerms, frames).
void write_terms(ConstMatrixView frames, MatrixView terms);

/// Of each column of `terms`. `scratch` has as many columns, and a row for each Gaussian.
void log_likelihoods(const Mixture& mixture, ConstMatrixView terms, MatrixView scratch,
                     std::span<float> out);

/// Each Gaussian is weighted by its count.
Mixture make_mixture(std::span<const Moments> gaussians, const VarianceFloor& floor);

/// Improves `mixture`, which may be empty, by expectation-maximisation on (frames, kFeatures).
/// The heaviest Gaussians are split until there are `gaussians`, or as many as the frames support;
/// then `iterations` more follow. Returns the mean log-likelihood that the last one started from.
double fit(Mixture& mixture, ConstMatrixView frames, std::size_t gaussians,
           const VarianceFloor& floor, int iterations);

}  // namespace leeward::asr
