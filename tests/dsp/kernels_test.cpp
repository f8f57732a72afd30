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

TEST(Kernels, ByteProductIsNearTheDefinition) {
    test::on_every_target([] {
        Random random(0);
        for (std::uint64_t trial = 0; trial < 20; ++trial) {
            const auto side = [&] { return kernels::ByteDense::kMultiple * (1 + random.below(8)); };
            const Matrix a = test::gaussian(1 + random.below(60), side(), trial);
            const Matrix b = test::gaussian(side(), a.columns(), trial + 100);
            const Matrix bias = test::gaussian(1, b.rows(), trial + 200);
            Matrix c(a.rows(), b.rows());
            kernels::dense(kernels::ByteDense(b.view(), bias[0]), a.view(), c.view());
            EXPECT_GT(test::snr_db(product_by_rows(a, b, bias[0]).values(), c.values()), 26);
        }
    });
}

/// A row against itself gives the largest sum. Few values give the largest bytes.
TEST(Kernels, ByteProductCannotOverflow) {
    test::on_every_target([] {
        for (const std::size_t spacing : {1, 2, 8, 64, 128, 256}) {
            Matrix rows(kernels::ByteDense::kMultiple, kernels::Dense::kMostInputs);
            for (std::size_t row = 0; row < rows.rows(); ++row) {
                for (std::size_t k = 0; k < rows.columns(); k += spacing) {
                    rows[row][k] = row % 2 == 0 ? 1000 : -1000;
                }
            }
            const std::vector<float> bias(rows.rows());
            Matrix out(rows.rows(), rows.rows());
            kernels::dense(kernels::ByteDense(rows.view(), bias), rows.view(), out.view());
            EXPECT_GT(test::snr_db(product_by_rows(rows, rows, bias).values(), out.values()), 22)
                << spacing;
        }
    });
}

/// x += LSTM(layer_norm(x)) for one sequence, by the definition.
void add_lstm_by_definition(const Matrix& weights, std::span<const float> bias, MatrixView x) {
    const std::size_t width = x.columns;
    const auto sigmoid = [](float v) { return 1 / (1 + std::exp(-v)); };
    Matrix input(1, 2 * width);
    std::vector<float> cell(width);
    for (std::size_t t = 0; t < x.rows; ++t) {
        const double centre = mean(x[t]);
        const double spread =
            std::sqrt(energy(x[t]) / static_cast<double>(width) - centre * centre);
        std::ranges::transform(x[t], input[0].begin(),
                               [=](float v) { return static_cast<float>((v - centre) / spread); });
        const Matrix gates = product_by_rows(input, weights, bias);
        for (std::size_t i = 0; i < width; ++i) {
            const auto gate = [&](std::size_t which) { return gates[0][which * width + i]; };
            cell[i] = sigmoid(gate(1)) * cell[i] + sigmoid(gate(0)) * std::tanh(gate(2));
            input[0][width + i] = sigmoid(gate(3)) * std::tanh(cell[i]);
            x[t][i] += input[0][width + i];
        }
    }
}

TEST(Kernels, LstmIsNearTheDefinition) {
    test::on_every_target([] {
        for (const std::size_t width : {16, 48, 64}) {
            Matrix weights = test::gaussian(4 * width, 2 * width, 0);
            std::ranges::for_each(weights.values(), [](float& w) { w /= 8; });
            const Matrix bias = test::gaussian(1, 4 * width, 1);
            Matrix got = test::gaussian(40, width, 2);
            // So small that the sum is nearly all the LSTM's output.
            std::ranges::for_each(got.values(), [](float& x) { x = (x + 1) / 20; });
            Matrix wanted = got;
            add_lstm_by_definition(weights, bias[0], wanted.view());
            const kernels::ByteDense layer(weights.view(), bias[0]);
            kernels::LstmState state(1, width);
            for (std::size_t t = 0; t < got.rows(); ++t) {
                kernels::add_lstm(layer, state, got.view().row_range(t, 1));
            }
            EXPECT_GT(test::snr_db(wanted.values(), got.values()), 28) << width;
        }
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
