#pragma once

#include <cstdint>
#include <optional>

#include "nnsc/dictionary.h"
#include "nnsc/solver.h"

namespace leeward::nnsc {

/// The paper's parameters that act on the noisy signal. Where one is unset, each method has its
/// own.
struct SeparationOptions {
    std::optional<std::size_t> speech_atoms;  ///< N_s
    std::optional<float> speech_sparsity;     ///< l_s
    std::optional<float> wind_sparsity;       ///< l_n
    std::optional<int> iterations;
    std::optional<double> tolerance;

    bool any() const {
        return speech_atoms || speech_sparsity || wind_sparsity || iterations || tolerance;
    }
};

/// What both separations need, for one grid of frequencies.
struct Separator {
    Matrix wind_atoms;  ///< (bins, atoms)
    double bin_hz = 0;
    float gamma = 0;
    SeparationOptions options;
    std::uint64_t seed = 0;

    /// Equations 2 to 9 as printed: the speech is rebuilt from its atoms with the noisy phase, and
    /// the rest is called wind.
    void as_printed(ConstSpectra noisy, Spectra wind) const;

    /// The same model, with three changes. Fixed harmonic atoms take the voice, so that only a few
    /// are free to drift towards the wind. The two estimates make a mask for the noisy spectrum.
    /// And the mask is lifted where no frame nearby is mostly wind.
    void tuned(ConstSpectra noisy, Spectra wind) const;
};

}  // namespace leeward::nnsc
