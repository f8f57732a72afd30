#pragma once

// The kinds of noise that the default ensemble rehearses. All are made here or from the corpus.

#include "noise/sources.h"

namespace leeward::asr {

enum class Condition { kAsRecorded, kTalker, kLoudTalker, kFaintTalker, kSteady, kWind };

/// Adds a random noise of the kind, at a random level. `talkers` are other people.
void corrupt(std::span<float> samples, Condition condition, const Talkers& talkers,
             std::uint64_t seed);

}  // namespace leeward::asr
