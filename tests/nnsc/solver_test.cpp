#include "nnsc/solver.h"

#include <gtest/gtest.h>

#include "tests/every_target.h"
#include "tests/helpers.h"

namespace leeward::nnsc {
namespace {

// The paper's operators, for writing its equations as printed.

Matrix operator*(const Matrix& a, const Matrix& b) {
    const Matrix columns = transpose(b.view());
    Matrix c(a.rows(), b.columns());
    for (std::size_t row = 0; row < c.rows(); ++row) {
        for (std::size_t column = 0; column < c.columns(); ++column) {
            c[row][column] = static_cast<float>(dot(a[row], columns[column]));
        }
    }
    return c;
}

template <class Operation>
Matrix pointwise(Matrix a, const Matrix& b, Operation operation) {
    std::ranges::transform(a.values(), b.values(), a.values().begin(), operation);
    return a;
}

Matrix operator+(const Matrix& a, const Matrix& b) { return pointwise(a, b, std::plus()); }
Matrix operator/(const Matrix& a, const Matrix& b) { return pointwise(a, b, std::divides()); }
Matrix times(const Matrix& a, const Matrix& b) { return pointwise(a, b, std::multiplies()); }
Matrix t(const Matrix& a) { return transpose(a.view()); }

Matrix left_columns(const Matrix& a, std::size_t count) {
    return t(transpose(a.view().column_range(0, count)));
}

struct Example {
    static constexpr std::size_t kBins = 37;
    static constexpr std::size_t kFrames = 205;
    static constexpr std::size_t kAtoms = 29;

    explicit Example(std::size_t free_atoms) : problem{free_atoms, std::vector(free_atoms, 0.2F)} {
        problem.sparsity.resize(kAtoms, 0.05F);
        normalise_columns(factors.atoms.view());
    }

    Random random{1};
    Matrix signal = random_matrix(kFrames, kBins, random);
    Factors factors{random_matrix(kBins, kAtoms, random), random_matrix(kFrames, kAtoms, random)};
    Problem problem;
};

void check_one_update(std::size_t free_atoms) {
    Example example(free_atoms);
    const Matrix x = t(example.signal);
    const Matrix d = example.factors.atoms;
    Matrix h = t(example.factors.code);
    Matrix sparsity(h.rows(), h.columns());
    for (std::size_t atom = 0; atom < h.rows(); ++atom) {
        std::ranges::fill(sparsity[atom], example.problem.sparsity[atom]);
    }
    Matrix ones(Example::kBins, Example::kBins);
    std::ranges::fill(ones.values(), 1.0F);
    const double error = energy(pointwise(x, d * h, std::minus()).values());

    h = times(h, (t(d) * x) / (t(d) * d * h + sparsity));  // (4), (7)
    const Matrix hs_t = left_columns(t(h), free_atoms);
    Matrix ds = left_columns(d, free_atoms);
    ds = times(ds, (x * hs_t + times(ds, ones * times(d * h * hs_t, ds))) /
                       (d * h * hs_t + times(ds, ones * times(x * hs_t, ds))));  // (5), (8)
    normalise_columns(ds.view());
    Matrix updated = d;
    copy(ds.view(), updated.view().column_range(0, free_atoms));

    const auto errors =
        solve(example.signal.view(), example.problem, {.iterations = 1}, example.factors);
    EXPECT_GT(test::snr_db(t(h).values(), example.factors.code.values()), 100);
    EXPECT_GT(test::snr_db(updated.values(), example.factors.atoms.values()), 100);
    EXPECT_NEAR(errors.at(0) / error, 1, 1e-5);
}

TEST(Solver, OneUpdateEqualsEquations4And5) {
    test::on_every_target([] { check_one_update(Example::kAtoms); });
}

TEST(Solver, OneUpdateEqualsEquations7And8) {
    test::on_every_target([] { check_one_update(18); });
}

TEST(Solver, CostFallsAtEveryIteration) {
    Example example(18);
    double last = std::numeric_limits<double>::infinity();
    for (int iteration = 0; iteration < 100; ++iteration) {
        double cost = 0;
        for (std::size_t frame = 0; frame < Example::kFrames; ++frame) {
            cost += dot(example.factors.code[frame], example.problem.sparsity);
        }
        cost += solve(example.signal.view(), example.problem, {.iterations = 1}, example.factors)
                    .at(0) /
                2;
        EXPECT_LT(cost, last) << iteration;
        last = cost;
    }
}

TEST(Solver, StopsAtTheToleranceOrTheCount) {
    Example example(18);
    const auto errors = solve(example.signal.view(), example.problem, {500, 1e-3}, example.factors);
    ASSERT_GT(errors.size(), 2);
    for (std::size_t i = 1; i < errors.size(); ++i) {
        EXPECT_EQ(std::abs(1 - errors[i] / errors[i - 1]) < 1e-3, i + 1 == errors.size());
    }
    EXPECT_EQ(solve(example.signal.view(), example.problem, {300, 0}, example.factors).size(), 300);
}

}  // namespace
}  // namespace leeward::nnsc
