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

enum ControlNumber { kStrength, kLimit, kListenToRemoved, kSensitivity };

constexpr std::array kControls{
    Control{"strength", "Strength", "The share of the wind that is taken out", 1, 1},
    Control{"limit", "Limit (dB)", "The most that anything is turned down, in dB; 100 is no limit",
            100, 100},
    Control{"listen_to_removed", "Listen to removed", "Play what is taken out instead", 1, 0, true},
    Control{"sensitivity", "Sensitivity",
            "How readily a sound counts as wind: at 0 none does, and at 1 the gate is always open",
            1, 0.5F},
};

/// A value for each control.
struct Settings {
    float strength = kControls[kStrength].usual;
    float limit_db = kControls[kLimit].usual;
    bool listen_to_removed = false;
    float sensitivity = kControls[kSensitivity].usual;

    /// The share of the wind that is taken out in all.
    float depth() const {
        return strength *
               (limit_db >= kControls[kLimit].most ? 1 : 1 - amplitude_from_db(-limit_db));
    }
};

}  // namespace leeward
