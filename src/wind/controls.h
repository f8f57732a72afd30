#pragma once

// The one table of controls. The command, Python, the C interface and the plugins all read it.

#include <algorithm>
#include <array>

#include "dsp/decibels.h"

namespace leeward {

struct Control {
    const char* symbol;
    const char* name;
    const char* help;
    float most;  ///< The least is 0.
    float usual;
    bool is_switch = false;
};

enum ControlNumber { kStrength, kLimit, kListenToRemoved };

constexpr std::array kControls{
    Control{"strength", "Strength", "The share of the wind that is taken out", 1, 1},
    Control{"limit", "Limit (dB)", "The most that anything is turned down, in dB", 100, 100},
    Control{"listen_to_removed", "Listen to removed", "Play what is taken out instead", 1, 0, true},
};

/// The share of the wind that is taken out in all. A limit at the top of its range is none.
inline float removal_depth(float strength, float limit_db) {
    return strength * (limit_db >= kControls[kLimit].most ? 1 : 1 - amplitude_from_db(-limit_db));
}

}  // namespace leeward
