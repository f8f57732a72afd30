#pragma once

#include "transcript/transcript.h"

namespace leeward {

enum class Units { kWords, kPhones };

bool is_text_grid(std::string_view text);

/// Praat's TextGrid, in its long or short text form. The tiers that are named for the units are
/// merged by time, one for each speaker. Without such a name, words come from all tiers that are
/// not named for phones, syllables or notes, and phones from a lone tier.
Words parse_text_grid(std::string_view text, Units units);

}  // namespace leeward
