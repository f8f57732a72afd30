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
    std::optional<double> confidence;  ///< From 0 to 1.
    std::string channel;               ///< As a CTM names it.
    /// Others that a reference accepts here. In such a choice, each may be several words.
    std::vector<std::string> alternatives;
    /// The segment of an STM that it lies in. A segment with no words has one empty one.
    std::optional<Interval> turn;
};

/// The whole text of an STM segment in which nothing counts.
constexpr std::string_view kUnscored = "ignore_time_segment_in_scoring";

using Words = std::vector<Word>;

/// Each utterance by its ID.
using Transcript = std::map<std::string, Words>;

/// In one utterance. Alignment takes time with the square of their number.
constexpr std::size_t kMostWords = 200000;

// For readers. These throw on too many words, and on times that cannot be.
Word& append(Words& words, Word word);
Interval checked_interval(double start, double end);

/// For a form that needs times: words without any follow each other at 10 ms.
Words with_times(Words words);

/// The same utterance from several sources, as one list for each source in each of its channels.
/// Channels count only where a source has several and every source names its own.
std::vector<std::vector<Words>> by_channel(const std::vector<Words>& sources);

}  // namespace leeward
