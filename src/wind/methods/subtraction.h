#pragma once

#include <vector>

#include "dsp/interval.h"
#include "wind/method.h"

namespace leeward {

/// The wind paper's first baseline. Between speech the output is silent; during speech, the
/// magnitudes of the last frame without it are subtracted. `speech` is the paper's oracle, in order
/// of time. Without one, speech is whatever stands well above the recent floor from 300 to 4000 Hz.
std::shared_ptr<const Method> make_subtraction_method(std::optional<std::vector<Interval>> speech);

/// The oracle's answer, from the power of each 10 ms of the clean signal.
std::vector<Interval> speech_in_clean_signal(std::span<const float> powers);

}  // namespace leeward
