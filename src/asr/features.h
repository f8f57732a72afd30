#pragma once

#include "asr/filterbank.h"

namespace leeward::asr {

constexpr std::size_t kCepstra = 13;
constexpr std::size_t kFeatures = 3 * kCepstra;

/// (frames, kFeatures): cepstra from C0 up with their means removed, then their deltas, then their
/// accelerations. The input's level does not matter.
Matrix cepstral_features(ConstMatrixView mel);

/// to = frames map + offset, where `map` has kFeatures columns and `offset` is a row or empty.
void map_to_features(ConstMatrixView frames, ConstMatrixView map, std::span<const float> offset,
                     MatrixView to);

}  // namespace leeward::asr
