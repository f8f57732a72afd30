#pragma once

#include <span>
#include <string>

namespace leeward::media {

/// An MP3 in memory, of one channel at a rate that MP3 has.
std::string encode_mp3(std::span<const float> samples, int sample_rate);

}  // namespace leeward::media
