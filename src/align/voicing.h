#pragma once

#include <span>
#include <vector>

namespace leeward::aligning {

/// By frame: whether a sound with a voice's pitch comes within a second and a half. Wind has none,
/// though alone it passes for phones as quick as speech. The samples are at the recogniser's rate.
std::vector<bool> frames_near_voice(std::span<const float> samples);

}  // namespace leeward::aligning
