#pragma once

#include <span>

#include "align/script.h"

namespace leeward::aligning {

struct TimedPhone {
    std::string name;
    Interval time;
    double confidence;
};

struct TimedWord {
    std::size_t number;  ///< In the script.
    Interval time;
    double confidence;  ///< From 0 to 1.
    std::vector<TimedPhone> phones;
};

/// Words of a script, from `first` up to `end`.
struct Passage {
    std::size_t first;
    std::size_t end;
};

/// A script, and when it is said in a recording.
struct TimedScript {
    Script script;
    double seconds = 0;                ///< Of the recording.
    std::vector<TimedWord> words;      ///< Those that are said, in order.
    std::vector<Interval> unscripted;  ///< Speech, or a sound like it, that the script lacks.

    /// What is not said, apart from asides.
    std::vector<Passage> unsaid() const;
    /// The words that are said, a sentence at a time.
    std::vector<std::span<const TimedWord>> sentences() const;
    /// On one line, as the script has them.
    std::string text_of(std::span<const TimedWord> some) const;
    /// The words, or their phones.
    Words transcript(bool phones) const;
};

}  // namespace leeward::aligning
