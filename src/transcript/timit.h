#pragma once

// TIMIT's phones, folded as Lee and Hon (1989) fold them.

#include <string>
#include <string_view>

#include "transcript/transcript.h"

namespace leeward::timit {

/// A .PHN file, as the 48 phones that are trained, without the glottal stop and silence.
Words parse_phones(std::string_view text);

/// A .WRD file.
Words parse_words(std::string_view text);

/// One of the 39 phones that are scored, in lower case. Closures become `sil`.
std::string fold_for_scoring(const std::string& phone);

}  // namespace leeward::timit
