#pragma once

#include "asr/filterbank.h"

namespace leeward::asr {

constexpr std::size_t kCepstra = 13;
constexpr std::size_t kFeatures = 3 * kCepstra;

/// (frames, kFeatures): cepstra from C0 up with their means removed, then their deltas, then their
/// accelerations. The input's level does not matter.
Matrix cepstral_features(ConstMatrixView mel);

}  // namespace leeward::asr
