#pragma once

// Media in memory, made ready to go inside a page or a tag.

#include <span>
#include <string>

namespace leeward::media {

/// One channel, at a rate that MP3 has.
std::string encode_mp3(std::span<const float> samples, int sample_rate);

std::string base64(std::string_view bytes);

}  // namespace leeward::media
