#pragma once

// The kinds of noise that the default ensemble rehearses.

#include "noise/sources.h"

namespace leeward::asr {

enum class Condition {
    kAsRecorded,
    kTalker,
    kLoudTalker,
    kFaintTalker,
    kSteady,
    kWind,
    kImpacts,
    kSounds
};

/// Adds a random noise of the kind, at a random level. `recorded` gives the user's sounds for
/// kSounds, and other people for the rest.
void corrupt(std::span<float> samples, Condition condition, const Talkers& recorded,
             std::uint64_t seed);

}  // namespace leeward::asr
