#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace leeward {

/// Readies processed samples for storage as integers of `bits`: they are rounded, and any that
/// would pass full scale bend softly towards it instead of clipping. A sample that is no larger
/// than its input is only rounded.
void fit_to_integers(std::span<const float> input, std::span<float> output, int bits);

/// At the gain that puts their peak at full scale.
std::vector<std::int16_t> as_16_bits(std::span<const float> samples);

}  // namespace leeward
