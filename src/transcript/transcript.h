#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dsp/interval.h"

namespace leeward {

/// A word, or a phone.
struct Word {
    std::string text;  ///< Empty for "no word", where a reference offers that as a choice.
    std::optional<Interval> time;
    std::optional<double> confidence;       ///< From 0 to 1.
    std::string channel;                    ///< As a CTM names it.
    std::vector<std::string> alternatives;  ///< Others that a reference accepts here.
};

using Words = std::vector<Word>;

/// Each utterance by its ID.
using Transcript = std::map<std::string, Words>;

/// For a form that needs times: words without any follow each other at 10 ms.
Words with_times(Words words);

/// The same utterance from several sources, as one list for each source in each of its channels.
/// Channels count only where a source has several and every source names its own.
std::vector<std::vector<Words>> by_channel(const std::vector<Words>& sources);

}  // namespace leeward
