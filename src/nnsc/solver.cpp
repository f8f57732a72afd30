#include "nnsc/solver.h"

#include <algorithm>
#include <cmath>

#include "dsp/kernels.h"
#include "dsp/levels.h"

namespace leeward::nnsc {
namespace {

/// One pass over this many frames does all that they need, while they are in the cache.
constexpr std::size_t kFramesPerPass = 96;

}  // namespace

std::vector<double> solve(ConstMatrixView signal, const Problem& problem, const StoppingRule& stop,
                          Factors& factors) {
    const std::size_t free = problem.free_atoms;
    const std::size_t all = factors.atoms.columns();
    const MatrixView atoms = factors.atoms.view();
    const MatrixView free_atoms = atoms.column_range(0, free);

    const double signal_energy = energy(signal);

    // What involves only the fixed atoms is computed here, once.
    Matrix projection(signal.rows, all);  // D'X
    Matrix gram(all, all);                // D'D
    kernels::multiply(signal, atoms, projection.view());
    kernels::multiply_transposed(atoms, atoms, gram.view());

    Matrix model_projection(kFramesPerPass, all);  // D'DH
    Matrix data_term(signal.columns, free);        // X Hs'
    Matrix code_gram(all, free);                   // H Hs'
    Matrix model_term(signal.columns, free);       // D H Hs'
    std::vector<double> errors;
    while (std::ssize(errors) < stop.iterations) {
        // |X - DH|^2 = |X|^2 + sum(H (D'DH - 2 D'X))
        double error = signal_energy;
        std::ranges::fill(data_term.values(), 0.0F);
        std::ranges::fill(code_gram.values(), 0.0F);
        for (std::size_t first = 0; first < signal.rows; first += kFramesPerPass) {
            const std::size_t count = std::min(kFramesPerPass, signal.rows - first);
            const ConstMatrixView x = signal.row_range(first, count);
            const MatrixView h = factors.code.view().row_range(first, count);
            const MatrixView data = projection.view().row_range(first, count);
            const MatrixView model = model_projection.view().row_range(0, count);
            kernels::multiply(x, free_atoms, data.column_range(0, free));
            kernels::multiply(h, gram.view(), model);
            error += kernels::multiplicative_update(h, data, model, problem.sparsity);  // (4), (7)
            const ConstMatrixView free_code = h.column_range(0, free);
            kernels::multiply_transposed(x, free_code, data_term.view(), data_term.view());
            kernels::multiply_transposed(h, free_code, code_gram.view(), code_gram.view());
        }
        kernels::multiply(atoms, code_gram.view(), model_term.view());
        kernels::normalised_update(free_atoms, data_term.view(), model_term.view());  // (5), (8)

        kernels::multiply_transposed(atoms, free_atoms, gram.view().column_range(0, free));
        for (std::size_t i = 0; i < free; ++i) {
            for (std::size_t j = free; j < all; ++j) {
                gram[i][j] = gram[j][i];
            }
        }

        const bool settled = !errors.empty() && std::abs(errors.back() - error) <
                                                    stop.tolerance * std::abs(errors.back());
        errors.push_back(error);
        if (settled) {
            break;
        }
    }
    return errors;
}

void compress(MatrixView power, double mean_frame_power, float gamma) {
    // A signal of unit variance in the paper's analysis: 512 points under a Hann window.
    constexpr double kUnitFramePower = 512 * 192 / 2.0;
    const auto scale = static_cast<float>(kUnitFramePower / mean_frame_power);
    for (std::size_t t = 0; t < power.rows; ++t) {
        kernels::raise(power[t], scale, gamma / 2);
    }
}

Matrix random_matrix(std::size_t rows, std::size_t columns, Random& random) {
    Matrix matrix(rows, columns);
    std::ranges::generate(matrix.values(),
                          [&] { return random.uniform(kernels::kFactorFloor, 1); });
    return matrix;
}

void normalise_columns(MatrixView atoms) {
    for (std::size_t atom = 0; atom < atoms.columns; ++atom) {
        double squares = 0;
        for (std::size_t bin = 0; bin < atoms.rows; ++bin) {
            atoms[bin][atom] = std::max(atoms[bin][atom], kernels::kFactorFloor);
            squares += atoms[bin][atom] * atoms[bin][atom];
        }
        for (std::size_t bin = 0; bin < atoms.rows; ++bin) {
            atoms[bin][atom] /= static_cast<float>(std::sqrt(squares));
        }
    }
}

Matrix reconstruct(const Factors& factors, std::size_t first, std::size_t count) {
    const Matrix transposed = transpose(factors.atoms.view().column_range(first, count));
    Matrix part(factors.code.rows(), factors.atoms.rows());
    kernels::multiply(factors.code.view().column_range(first, count), transposed.view(),
                      part.view());
    return part;
}

}  // namespace leeward::nnsc
