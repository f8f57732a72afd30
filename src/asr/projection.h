#pragma once

// Learned features in place of deltas: linear discriminants of nine frames' cepstra, turned so that
// diagonal Gaussians fit them best (Gales's semi-tied transform, 1999).

#include <functional>

#include "asr/features.h"
#include "asr/hmm.h"

namespace leeward::asr {

constexpr std::size_t kSplicedFrames = 9;
constexpr std::size_t kSpliced = kSplicedFrames * kCepstra;

/// (kSpliced, kFeatures), or empty to keep the features as they are.
using Projection = Matrix;

/// From and to (frames, kFeatures).
Matrix project(const Projection& projection, Matrix features);

/// Calls visit(features, the state of each frame) for some utterances, the same ones each time.
/// A state past the last means that the frame does not count.
using LabelledFrames =
    std::function<void(const std::function<void(const Matrix&, std::span<const State>)>& visit)>;

/// Empty if there are too few frames to learn one.
Projection learn_projection(const LabelledFrames& frames, std::size_t states);

}  // namespace leeward::asr
