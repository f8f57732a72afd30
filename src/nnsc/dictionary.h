#pragma once

#include <span>
#include <string>
#include <string_view>

#include "dsp/stft.h"

namespace leeward::nnsc {

/// Spectra of a noise, with the analysis that they were learned under.
struct AtomSet {
    Framing framing;
    double bin_hz = 0;
    float gamma = 0;     ///< The exponent in equation 2.
    float sparsity = 0;  ///< lambda_n
    Matrix atoms;        ///< (bins, atoms), columns of unit length

    /// The atoms on another grid of frequencies.
    Matrix atoms_for(const FrameSizes& sizes) const;
};

/// What `leeward learn` writes. The two methods analyse differently, so each has its own atoms.
struct Dictionary {
    AtomSet paper;
    AtomSet tuned;
};

constexpr std::size_t kMostAtoms = 512;
constexpr float kLeastGamma = 0.1F;
constexpr float kMostGamma = 2;
constexpr double kHighestNoiseHz = 24000;
constexpr std::size_t kLargestDictionaryBytes = 32U << 20U;

std::string serialise(const Dictionary& dictionary);

/// Throws std::runtime_error, with the cause, if the text is damaged or from a newer release.
Dictionary parse_dictionary(std::string_view text);

/// Learned from wind on three real microphones and twelve synthetic ones.
Dictionary built_in_dictionary();

/// Linear interpolation of a spectrum onto bins `step` times as far apart. Zero past its end.
void regrid(std::span<const float> from, double step, std::span<float> to);

}  // namespace leeward::nnsc
