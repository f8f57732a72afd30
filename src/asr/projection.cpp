#include "asr/projection.h"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include "dsp/kernels.h"

namespace leeward::asr {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double kLeastProjectionFrames = 20000;
constexpr int kRotationRounds = 12;
/// A state's covariance starts from this many frames of the pooled one, which is the identity.
constexpr double kPriorFrames = 20;

/// Each frame with its neighbours' cepstra. The rows overlap, so nothing is copied nine times.
class Spliced {
public:
    explicit Spliced(const Matrix& features)
        : frames_(features.rows()), cepstra_(frames_ + kSplicedFrames - 1, kCepstra) {
        constexpr std::size_t kReach = kSplicedFrames / 2;
        for (std::size_t t = 0; frames_ > 0 && t < cepstra_.rows(); ++t) {
            std::copy_n(features[std::clamp(t, kReach, kReach + frames_ - 1) - kReach].begin(),
                        kCepstra, cepstra_[t].begin());
        }
    }

    ConstMatrixView view() const { return {cepstra_.values().data(), frames_, kSpliced, kCepstra}; }

private:
    std::size_t frames_;
    Matrix cepstra_;
};

MatrixXd to_eigen(const Matrix& matrix) {
    return Eigen::Map<const Eigen::MatrixXf>(matrix.values().data(),
                                             static_cast<Eigen::Index>(matrix.columns()),
                                             static_cast<Eigen::Index>(matrix.rows()))
        .cast<double>()
        .transpose();
}

Matrix from_eigen(const MatrixXd& matrix) {
    Matrix result(matrix.rows(), matrix.cols());
    Eigen::Map<Eigen::MatrixXf>(result.values().data(), matrix.cols(), matrix.rows()) =
        matrix.transpose().cast<float>();
    return result;
}

/// Calls visit(first frame, count, state) for each run of frames that count.
template <class Visit>
void for_each_run(std::span<const State> labels, std::size_t states, Visit visit) {
    for (std::size_t first = 0, end = 0; first < labels.size(); first = end) {
        while (end < labels.size() && labels[end] == labels[first]) {
            ++end;
        }
        if (labels[first] < states) {
            visit(first, end - first, labels[first]);
        }
    }
}

struct Classes {
    VectorXd counts;
    MatrixXd means;    ///< (states, kSpliced)
    MatrixXd squares;  ///< The sum of x x^T.
};

Classes gather_classes(const LabelledFrames& frames, std::size_t states) {
    Classes classes{VectorXd::Constant(static_cast<Eigen::Index>(states), 1e-9),
                    {},
                    MatrixXd::Zero(kSpliced, kSpliced)};
    Matrix sums(states, kSpliced);
    frames([&](const Matrix& features, std::span<const State> labels) {
        const Spliced spliced(features);
        Matrix squares(kSpliced, kSpliced);
        Matrix counted(labels.size(), kSpliced);
        for_each_run(labels, states, [&](std::size_t first, std::size_t count, State state) {
            classes.counts[state] += static_cast<double>(count);
            copy(spliced.view().row_range(first, count), counted.view().row_range(first, count));
            for (std::size_t t = first; t < first + count; ++t) {
                std::ranges::transform(sums[state], counted[t], sums[state].begin(), std::plus());
            }
        });
        for (std::size_t first = 0; first < labels.size(); first += 64) {
            const ConstMatrixView block =
                counted.view().row_range(first, std::min<std::size_t>(64, labels.size() - first));
            kernels::multiply_transposed(block, block, squares.view(), squares.view());
        }
        classes.squares += to_eigen(squares);
    });
    classes.means = classes.counts.cwiseInverse().asDiagonal() * to_eigen(sums);
    return classes;
}

/// (kSpliced, kFeatures). The covariance within the states becomes the identity.
MatrixXd discriminants(const Classes& classes) {
    const double total = classes.counts.sum();
    const MatrixXd centre = classes.counts.transpose() * classes.means / total;
    const MatrixXd of_means =
        classes.means.transpose() * (classes.counts.asDiagonal() * classes.means) / total;
    const MatrixXd between = of_means - centre.transpose() * centre;
    const MatrixXd within =
        classes.squares / total - of_means + 1e-4 * MatrixXd::Identity(kSpliced, kSpliced);
    return Eigen::GeneralizedSelfAdjointEigenSolver<MatrixXd>(between, within)
        .eigenvectors()
        .rightCols(kFeatures);
}

/// (states, kFeatures^2): each state's covariance after the projection.
Matrix covariances(const LabelledFrames& frames, const Classes& classes,
                   const MatrixXd& projection) {
    const Projection as_floats = from_eigen(projection);
    const Matrix means = from_eigen(classes.means * projection);
    Matrix sums(means.rows(), kFeatures * kFeatures);
    frames([&](const Matrix& features, std::span<const State> labels) {
        Matrix projected = project(as_floats, features);
        for_each_run(labels, means.rows(), [&](std::size_t first, std::size_t count, State state) {
            for (std::size_t t = first; t < first + count; ++t) {
                std::ranges::transform(projected[t], means[state], projected[t].begin(),
                                       std::minus());
            }
            const ConstMatrixView run = projected.view().row_range(first, count);
            const MatrixView sum{sums[state].data(), kFeatures, kFeatures, kFeatures};
            kernels::multiply_transposed(run, run, sum, sum);
        });
    });
    for (std::size_t state = 0; state < sums.rows(); ++state) {
        for (std::size_t i = 0; i < sums.columns(); ++i) {
            const double prior = i % (kFeatures + 1) == 0 ? kPriorFrames : 0;
            sums[state][i] = static_cast<float>(
                (sums[state][i] + prior) /
                (classes.counts[static_cast<Eigen::Index>(state)] + kPriorFrames));
        }
    }
    return sums;
}

/// The A that maximises sum_s n_s (log|A| - log|diag(A C_s A^T)| / 2), a row at a time.
MatrixXd rotation(const Matrix& covariances, const VectorXd& counts) {
    constexpr auto kOrder = static_cast<Eigen::Index>(kFeatures);
    MatrixXd a = MatrixXd::Identity(kOrder, kOrder);
    for (int round = 0; round < kRotationRounds; ++round) {
        MatrixXd outer_products(kOrder * kOrder, kOrder);
        for (Eigen::Index i = 0; i < kOrder; ++i) {
            outer_products.col(i) = MatrixXd(a.row(i).transpose() * a.row(i)).reshaped();
        }
        Matrix variances(covariances.rows(), kFeatures);
        kernels::multiply(covariances.view(), from_eigen(outer_products).view(), variances.view());
        const Matrix weights =
            from_eigen((counts / counts.sum()).asDiagonal() * to_eigen(variances).cwiseInverse());
        Matrix weighted(kFeatures, covariances.columns());
        kernels::multiply_transposed(weights.view(), covariances.view(), weighted.view());
        const MatrixXd g = to_eigen(weighted);
        for (Eigen::Index i = 0; i < kOrder; ++i) {
            const VectorXd cofactor = a.partialPivLu().solve(VectorXd(VectorXd::Unit(kOrder, i)));
            const VectorXd row =
                MatrixXd(g.row(i).reshaped(kOrder, kOrder)).partialPivLu().solve(cofactor);
            a.row(i) = row / std::sqrt(row.dot(cofactor));
        }
    }
    return a;
}

}  // namespace

Matrix project(const Projection& projection, Matrix features) {
    if (projection.rows() > 0) {
        map_to_features(Spliced(features).view(), projection.view(), {}, features.view());
    }
    return features;
}

Projection learn_projection(const LabelledFrames& frames, std::size_t states) {
    const Classes classes = gather_classes(frames, states);
    if (classes.counts.sum() < kLeastProjectionFrames) {
        return {};
    }
    const MatrixXd first = discriminants(classes);
    return from_eigen(first *
                      rotation(covariances(frames, classes, first), classes.counts).transpose());
}

}  // namespace leeward::asr
