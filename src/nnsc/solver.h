#pragma once

// Non-negative sparse coding by multiplicative updates. Equation numbers are those of Schmidt,
// Larsen and Hsiao, "Wind noise reduction using non-negative sparse coding". Here frames are rows,
// so the signal and the code are the transposes of the paper's X and H.

#include <vector>

#include "dsp/matrix.h"
#include "dsp/random.h"

namespace leeward::nnsc {

/// signal ~ code transpose(atoms)
struct Factors {
    Matrix atoms;  ///< (bins, atoms), columns of unit length
    Matrix code;   ///< (frames, atoms)
};

/// The first `free_atoms` atoms are learned, and the rest stay fixed.
struct Problem {
    std::size_t free_atoms = 0;
    std::vector<float> sparsity;  ///< For each atom: lambda in equation 4, l_s or l_n in 7.
};

struct StoppingRule {
    int iterations = 500;
    double tolerance = 1e-4;  ///< The relative change in squared error that ends the search.
};

/// Equations 7 and 8, which are equations 4 and 5 when no atom is fixed.
/// `signal` is (frames, bins). Returns the squared error before each iteration that was run.
std::vector<double> solve(ConstMatrixView signal, const Problem& problem, const StoppingRule& stop,
                          Factors& factors);

/// Equation 2: turns |STFT|^2 into |STFT|^gamma. The sparsity weights are absolute, so the signal
/// is first brought to one level, given the mean over its frames of their summed power.
void compress(MatrixView power, double mean_frame_power, float gamma);

/// Uniform in (0, 1).
Matrix random_matrix(std::size_t rows, std::size_t columns, Random& random);

void normalise_columns(MatrixView atoms);

/// The part of the signal, (frames, bins), that `count` atoms from `first` explain: equation 9.
Matrix reconstruct(const Factors& factors, std::size_t first, std::size_t count);

}  // namespace leeward::nnsc
