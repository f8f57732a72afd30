#pragma once

// The formats that hold words, phones and mismatches together. docs/align.md describes them.

#include <map>

#include "align/timed_script.h"

namespace leeward::aligning {

/// Each utterance by its ID.
using TimedScripts = std::map<std::string, TimedScript>;

/// Praat's long text form. With several utterances, each has its own tiers.
std::string print_textgrid(const TimedScripts& all);

/// One object, on several lines.
std::string print_json(const std::string& id, const TimedScript& timed);
/// A list of those.
std::string print_json(const TimedScripts& all);

}  // namespace leeward::aligning
