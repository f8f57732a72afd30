#include "asr/mixture.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "dsp/kernels.h"
#include "dsp/random.h"

namespace leeward::asr {
namespace {

constexpr std::size_t kBlockFrames = 64;
constexpr std::size_t kTermColumns = 80;  // whole vectors
constexpr double kLeastFramesToKeep = 8;
constexpr double kLeastFramesToSplit = 100;
constexpr double kSplitDeviations = 0.2;

/// Some frames' terms, laid out both ways.
struct Block {
    explicit Block(ConstMatrixView frames)
        : by_term(kTerms, (frames.rows + 15) / 16 * 16), by_frame(frames.rows, kTermColumns) {
        write_terms(frames, by_term.view());
        for (std::size_t t = 0; t < frames.rows; ++t) {
            std::ranges::copy(frames[t], by_frame[t].begin());
            std::ranges::transform(frames[t], &by_frame[t][kFeatures],
                                   [](float x) { return x * x; });
            by_frame[t][kTerms - 1] = 1;
        }
    }

    Matrix by_term;
    Matrix by_frame;
};

struct Expectation {
    std::vector<Moments> gaussians;  ///< Heaviest first.
    double log_likelihood = 0;
};

Expectation expect(const Mixture& mixture, std::span<const Block> blocks) {
    Expectation result{std::vector<Moments>(mixture.rows())};
    Matrix shares(mixture.rows(), kBlockFrames);
    Matrix sums(mixture.rows(), kTermColumns);
    std::array<float, kBlockFrames> totals{};
    for (const Block& block : blocks) {
        const MatrixView share = shares.view().column_range(0, block.by_term.columns());
        kernels::multiply(mixture.view(), block.by_term.view(), share);
        kernels::softmax(share, totals);
        kernels::multiply(share, block.by_frame.view(), sums.view());
        result.log_likelihood += std::reduce(totals.data(), totals.data() + block.by_frame.rows());
        for (std::size_t g = 0; g < mixture.rows(); ++g) {
            auto& total = result.gaussians[g].sums;
            std::ranges::transform(total, sums[g], total.begin(), std::plus());
        }
    }
    std::ranges::stable_sort(result.gaussians, std::greater(), &Moments::count);
    while (result.gaussians.size() > 1 && result.gaussians.back().count() < kLeastFramesToKeep) {
        result.gaussians.pop_back();
    }
    return result;
}

/// Halves a Gaussian, and returns the other half. Their means part in a random direction.
Moments split(Moments& gaussian, Random& random) {
    Moments other;
    const double half = other.sums.back() = gaussian.count() / 2;
    for (std::size_t i = 0; i < kFeatures; ++i) {
        const double mean = gaussian.mean(i);
        const double variance = std::max(gaussian.variance(i), 0.0);
        const double step = (random.chance(0.5) ? 1 : -1) * kSplitDeviations * std::sqrt(variance);
        for (const auto& [moments, moved] :
             {std::pair(&gaussian, mean + step), {&other, mean - step}}) {
            moments->sums[i] = half * moved;
            moments->sums[kFeatures + i] = half * (variance + moved * moved);
        }
    }
    gaussian.sums.back() = half;
    return other;
}

}  // namespace

void Moments::add(std::span<const float> frame) {
    for (std::size_t i = 0; i < kFeatures; ++i) {
        sums[i] += frame[i];
        sums[kFeatures + i] += frame[i] * frame[i];
    }
    ++sums.back();
}

Moments& Moments::operator+=(const Moments& other) {
    std::ranges::transform(sums, other.sums, sums.begin(), std::plus());
    return *this;
}

double Moments::log_likelihood(const VarianceFloor& floor) const {
    double determinant = 1;
    for (std::size_t i = 0; i < kFeatures && count() > 0; ++i) {
        determinant *= std::max(variance(i), floor[i]);
    }
    return -0.5 * count() * std::log(determinant);
}

void write_terms(ConstMatrixView frames, MatrixView terms) {
    transpose(frames, terms);
    for (std::size_t i = 0; i < kFeatures; ++i) {
        std::ranges::transform(terms[i], terms[kFeatures + i].begin(),
                               [](float x) { return x * x; });
    }
    std::ranges::fill(terms[kTerms - 1], 1.0F);
}

void log_likelihoods(const Mixture& mixture, ConstMatrixView terms, MatrixView scratch,
                     std::span<float> out) {
    const MatrixView each = scratch.row_range(0, mixture.rows());
    kernels::multiply(mixture.view(), terms, each);
    kernels::log_sum_exp(each, out);
}

Mixture make_mixture(std::span<const Moments> gaussians, const VarianceFloor& floor) {
    double total = 0;
    std::ranges::for_each(gaussians, [&](const Moments& moments) { total += moments.count(); });
    Mixture mixture(gaussians.size(), kTerms);
    for (std::size_t g = 0; g < gaussians.size(); ++g) {
        double exponent = 0;
        double determinant = 1;
        for (std::size_t i = 0; i < kFeatures; ++i) {
            const double mean = gaussians[g].mean(i);
            const double variance = std::max(gaussians[g].variance(i), floor[i]);
            mixture[g][i] = static_cast<float>(mean / variance);
            mixture[g][kFeatures + i] = static_cast<float>(-0.5 / variance);
            exponent += mean * mean / variance;
            determinant *= 2 * std::numbers::pi * variance;
        }
        mixture[g].back() = static_cast<float>(std::log(gaussians[g].count() / total) -
                                               0.5 * (std::log(determinant) + exponent));
    }
    return mixture;
}

double fit(Mixture& mixture, ConstMatrixView frames, std::size_t gaussians,
           const VarianceFloor& floor, int iterations) {
    std::vector<Block> blocks;
    for (std::size_t first = 0; first < frames.rows; first += kBlockFrames) {
        blocks.emplace_back(frames.row_range(first, std::min(kBlockFrames, frames.rows - first)));
    }
    if (mixture.rows() == 0) {
        mixture = Mixture(1, kTerms);
    }
    Random random(frames.rows);
    // Each step of growth is half again as many Gaussians, or one more.
    std::size_t allowed = mixture.rows();
    while (true) {
        auto [parts, log_likelihood] = expect(mixture, blocks);
        iterations -= allowed >= gaussians ? 1 : 0;
        allowed = std::min(gaussians, allowed + (allowed + 1) / 2);
        for (std::size_t g = 0, before = parts.size();
             iterations > 0 && g < before && parts.size() < allowed &&
             parts[g].count() >= kLeastFramesToSplit;
             ++g) {
            const Moments other = split(parts[g], random);
            parts.push_back(other);
        }
        mixture = make_mixture(parts, floor);
        if (iterations <= 0) {
            return log_likelihood / static_cast<double>(frames.rows);
        }
    }
}

}  // namespace leeward::asr
