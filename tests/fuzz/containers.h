#pragma once

// Each takes a file apart, puts new packets in it, and reads the result.

#include <string_view>

namespace leeward::fuzz {

void mp4(std::string_view bytes);
/// With AIFF and CAF.
void wave(std::string_view bytes);
/// FLAC, Ogg and MP3, and the tags around them.
void tagged(std::string_view bytes);
/// Matroska, MXF and transport streams.
void walked(std::string_view bytes);

}  // namespace leeward::fuzz
