#include "dsp/kernels.h"

#include <gtest/gtest.h>

#include "dsp/neural_kernels.h"
#include "tests/every_target.h"
#include "tests/helpers.h"

namespace leeward {
namespace {

/// start + a transpose(b), by the definition.
Matrix product_by_rows(const Matrix& a, const Matrix& b, std::span<const float> start) {
    Matrix c(a.rows(), b.rows());
    for (std::size_t row = 0; row < a.rows(); ++row) {
        for (std::size_t column = 0; column < b.rows(); ++column) {
            c[row][column] = start[column] + static_cast<float>(dot(a[row], b[column]));
        }
    }
    return c;
}

TEST(Kernels, ProductsEqualTheDefinitionAtAnySize) {
    test::on_every_target([] {
        Random random(0);
        for (std::uint64_t trial = 0; trial < 40; ++trial) {
            const Matrix a = test::gaussian(1 + random.below(60), 1 + random.below(256), trial);
            const Matrix b = test::gaussian(1 + random.below(140), a.columns(), trial + 100);
            const Matrix bias = test::gaussian(1, b.rows(), trial + 200);
            const Matrix wanted = product_by_rows(a, b, bias[0]);
            const ConstMatrixView repeated{bias[0].data(), a.rows(), b.rows(), 0};

            Matrix c(a.rows(), b.rows());
            kernels::multiply(a.view(), transpose(b.view()).view(), c.view(), repeated);
            EXPECT_GT(test::snr_db(wanted.values(), c.values()), 110);
            Matrix same(a.rows(), b.rows());
            kernels::multiply_transposed(transpose(a.view()).view(), transpose(b.view()).view(),
                                         same.view(), repeated);
            EXPECT_EQ(same, c);

            const kernels::Dense layer(b.view(), bias[0]);
            Matrix padded(a.rows(), layer.width());
            kernels::dense(layer, a.view(), padded.view());
            copy(padded.view().column_range(0, b.rows()), c.view());
            EXPECT_GT(test::snr_db(wanted.values(), c.values()), 65);
        }
    });
}

TEST(Kernels, IntegerProductCannotOverflow) {
    test::on_every_target([] {
        Matrix aligned(1, kernels::Dense::kMostInputs);
        std::ranges::fill(aligned[0], 1000.0F);
        Matrix out(1, 16);
        kernels::dense(kernels::Dense(aligned.view(), std::vector{0.0F}), aligned.view(),
                       out.view());
        EXPECT_NEAR(out[0][0], 256e6, 256e3);
    });
}

TEST(Kernels, FunctionsEqualTheStandardLibrarys) {
    test::on_every_target([] {
        const Matrix x = test::gaussian(1, 61, 0);
        Matrix powers = x;
        std::ranges::transform(x[0], powers[0].begin(), [](float v) { return std::exp(8 * v); });
        Matrix logs = powers;
        kernels::logarithm(logs[0]);
        kernels::raise(powers[0], 2, 0.3F);
        Matrix shares = logs;
        kernels::sigmoid(shares[0]);
        for (std::size_t i = 0; i < x.columns(); ++i) {
            EXPECT_NEAR(logs[0][i], 8 * x[0][i], 1e-5);
            EXPECT_NEAR(powers[0][i] / std::pow(2 * std::exp(8.0 * x[0][i]), 0.3), 1, 1e-5);
            EXPECT_NEAR(shares[0][i] * (1 + std::exp(-8.0 * x[0][i])), 1, 1e-5);
        }
    });
}

}  // namespace
}  // namespace leeward
