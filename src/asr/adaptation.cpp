#include "asr/adaptation.h"

#include <tbb/parallel_for.h>

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <cmath>

#include "dsp/kernels.h"

namespace leeward::asr {
namespace {

/// Pauses say much of the place and nothing of the speaker.
constexpr float kPauseWeight = 0.2F;
/// Each entry of a transform is drawn to the identity's as hard as this many frames would draw it.
constexpr double kIdentityFrames = 100;
constexpr int kRowRounds = 10;

constexpr std::size_t kExtended = kFeatures + 1;
/// The lower triangle of an outer product, in whole vectors.
constexpr std::size_t kPairs = (kExtended * (kExtended + 1) / 2 + 15) / 16 * 16;

using Square = Eigen::MatrixXd;
using Column = Eigen::VectorXd;

/// The linear part, as it multiplies a column.
Square linear_part(const Transform& transform) {
    return Eigen::Map<const Eigen::MatrixXf>(transform.values().data(), kFeatures, kFeatures)
        .cast<double>();
}

/// With z a frame and a 1, and with each Gaussian weighted by its share of the frame, row i has
/// G_i = sum(z z^T / variance_i) and k_i = sum(z mean_i / variance_i).
struct Sums {
    Matrix g{kFeatures, kPairs};
    Matrix k{kFeatures, kExtended};
    double frames = 0;

    Sums& operator+=(const Sums& other) {
        std::ranges::transform(g.values(), other.g.values(), g.values().begin(), std::plus());
        std::ranges::transform(k.values(), other.k.values(), k.values().begin(), std::plus());
        frames += other.frames;
        return *this;
    }
};

/// (frames, kTerms): the rows of each frame's mixture, averaged by their shares of the frame.
Matrix expected_gaussians(const Matrix& features, std::span<const State> states,
                          const std::vector<Mixture>& mixtures) {
    constexpr std::size_t kRun = 16;  // a whole vector costs no more than one frame
    Matrix terms(kTerms, states.size() + kRun);
    write_terms(features.view(), terms.view());
    Matrix scratch(kMostGaussians, kRun);
    std::array<float, kRun> totals{};
    Matrix expected(states.size(), kTerms);
    for (std::size_t first = 0, end = 0; first < states.size(); first = end) {
        while (end < std::min(states.size(), first + kRun) && states[end] == states[first]) {
            ++end;
        }
        const ConstMatrixView mixture = mixtures[states[first]].view();
        const MatrixView shares = scratch.view().row_range(0, mixture.rows);
        kernels::multiply(mixture, terms.view().column_range(first, kRun), shares);
        kernels::softmax(shares, totals);
        // In whole vectors, which overlap.
        for (const auto& [column, count] :
             {std::pair<std::size_t, std::size_t>(0, 64), {kTerms - 16, 16}}) {
            kernels::multiply_transposed(
                shares, mixture.column_range(column, count),
                expected.view().row_range(first, end - first).column_range(column, count));
        }
    }
    return expected;
}

Sums sums_of(const Adaptation::Lesson& lesson, const std::vector<Mixture>& mixtures,
             const Transform& so_far) {
    constexpr std::size_t kBlock = 48;
    const Matrix& features = *lesson.features;
    Matrix expected = expected_gaussians(transformed(so_far, features), lesson.states, mixtures);
    Sums sums;
    Matrix extended(kBlock, kExtended);
    Matrix pairs(kBlock, kPairs);
    for (std::size_t first = 0; first < features.rows(); first += kBlock) {
        const std::size_t count = std::min(kBlock, features.rows() - first);
        for (std::size_t t = 0; t < count; ++t) {
            const float weight = lesson.weights[first + t];
            sums.frames += weight;
            for (std::size_t i = 0; i < kFeatures; ++i) {
                expected[first + t][i] *= weight;
                expected[first + t][kFeatures + i] *= -2 * weight;
            }
            const std::span<float> z = extended[t];
            *std::ranges::copy(features[first + t], z.begin()).out = 1;
            float* pair = pairs[t].data();
            for (std::size_t i = 0; i < kExtended; ++i) {
                pair = std::transform(z.data(), z.data() + i + 1, pair,
                                      [factor = z[i]](float x) { return factor * x; });
            }
        }
        const ConstMatrixView block = expected.view().row_range(first, count);
        kernels::multiply_transposed(block, extended.view().row_range(0, count), sums.k.view(),
                                     sums.k.view());
        kernels::multiply_transposed(block.column_range(kFeatures, kFeatures),
                                     pairs.view().row_range(0, count), sums.g.view(),
                                     sums.g.view());
    }
    return sums;
}

/// What one row w of the transform needs: it adds w k - w G w / 2 to the log-likelihood.
struct Row {
    Row(const Sums& sums, std::size_t number) {
        constexpr auto kOrder = static_cast<Eigen::Index>(kExtended);
        Square g(kOrder, kOrder);
        const float* pair = sums.g[number].data();
        for (Eigen::Index i = 0; i < kOrder; ++i) {
            for (Eigen::Index j = 0; j <= i; ++j) {
                g(i, j) = g(j, i) = *pair++;
            }
        }
        Column k = Eigen::Map<const Eigen::VectorXf>(sums.k[number].data(), kOrder).cast<double>();
        const Column pull = kIdentityFrames / sums.frames * g.diagonal().array() + 1e-3;
        g.diagonal() += pull;
        k[static_cast<Eigen::Index>(number)] += pull[static_cast<Eigen::Index>(number)];
        factors.compute(g);
        unscaled = factors.solve(k);
    }

    Eigen::LLT<Square> factors;
    Column unscaled;  ///< G^-1 k, the best row if the determinant did not count.
};

/// Maximises frames log|A| + sum_i (w_i k_i - w_i G_i w_i / 2), a row at a time. With c the row's
/// cofactors, w = G^-1 (alpha c + k), where alpha (w c) = frames.
Transform maximise(const Sums& sums, const Transform& start) {
    constexpr auto kOrder = static_cast<Eigen::Index>(kFeatures);
    std::vector<Row> rows;
    for (std::size_t i = 0; i < kFeatures; ++i) {
        rows.emplace_back(sums, i);
    }
    Square w = Square::Identity(kOrder, kOrder + 1);
    if (start.rows() > 0) {
        w.leftCols(kOrder) = linear_part(start);
    }
    Square inverse = Square(w.leftCols(kOrder)).partialPivLu().inverse();
    Column cofactors = Column::Zero(kOrder + 1);
    for (int round = 0; round < kRowRounds; ++round) {
        for (Eigen::Index i = 0; i < kOrder; ++i) {
            const Row& row = rows[static_cast<std::size_t>(i)];
            cofactors.head(kOrder) = inverse.col(i);
            const Column direction = row.factors.solve(cofactors);
            const double a = cofactors.dot(direction);
            const double b = cofactors.dot(row.unscaled);
            const double alpha = (std::sqrt(b * b + 4 * a * sums.frames) - b) / (2 * a);
            const Column next = alpha * direction + row.unscaled;
            // Sherman and Morrison's formula keeps the inverse up to date.
            const Column change = inverse.transpose() * (next - w.row(i).transpose()).head(kOrder);
            inverse.noalias() -= cofactors.head(kOrder) * (change / (1 + change[i])).transpose();
            w.row(i) = next;
        }
    }
    Transform transform(kExtended, kFeatures);
    Eigen::Map<Eigen::MatrixXf>(transform.values().data(), kOrder, kOrder + 1) = w.cast<float>();
    return w.allFinite() ? transform : Transform();
}

}  // namespace

Matrix transformed(const Transform& transform, const Matrix& features) {
    if (transform.rows() == 0) {
        return features;
    }
    Matrix result(features.rows(), kFeatures, Unset());
    map_to_features(features.view(), transform.view().row_range(0, kFeatures), transform[kFeatures],
                    result.view());
    return result;
}

double log_determinant(const Transform& transform) {
    return transform.rows() == 0
               ? 0
               : std::log(std::abs(linear_part(transform).partialPivLu().determinant()));
}

void Adaptation::add(const Hmm& hmm, const Matrix& features, std::span<const Place> places) {
    Lesson& lesson = lessons_.emplace_back(Lesson{&features});
    for (const Place place : places) {
        lesson.states.push_back(hmm.state(place));
        lesson.weights.push_back(place.phone < kFirstSpeechPhone ? kPauseWeight : 1);
        frames_ += place.phone < kFirstSpeechPhone ? 0 : 1;
    }
}

void Adaptation::add(const Hmm& hmm, const Matrix& features, const BestPath& path) {
    std::vector<Place> places;
    for (const Visit& visit : path.visits) {
        places.insert(places.end(), visit.frames, visit.place);
    }
    add(hmm, features, places);
}

Transform Adaptation::learn(const std::vector<Mixture>& mixtures, int iterations) const {
    // A fixed number of parts, so that neither the memory nor the order of the sums varies.
    constexpr std::size_t kParts = 16;
    Transform transform;
    for (int iteration = 0; iteration < iterations && frames_ > 0; ++iteration) {
        std::vector<Sums> parts(std::min(kParts, lessons_.size()));
        tbb::parallel_for(std::size_t{0}, parts.size(), [&](std::size_t part) {
            for (std::size_t i = part; i < lessons_.size(); i += kParts) {
                parts[part] += sums_of(lessons_[i], mixtures, transform);
            }
        });
        std::for_each(parts.begin() + 1, parts.end(), [&](const Sums& part) { parts[0] += part; });
        transform = maximise(parts[0], transform);
    }
    return transform;
}

}  // namespace leeward::asr
