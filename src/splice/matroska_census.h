#pragma once

#include <map>

#include "splice/source.h"

namespace leeward::splice {

/// How many a Matroska file has of each element that FFmpeg may drop without a word, by the name in
/// RFC 9559. Elements that hold their default are not counted.
std::map<std::string_view, std::size_t> matroska_census(const Source& file);

}  // namespace leeward::splice
