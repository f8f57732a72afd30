#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "transcript/transcript.h"

namespace leeward::aligning {

struct ScriptWord {
    std::string text;  ///< As written, with the punctuation that touches it.
    /// What a reader sees around it: the space before, and punctuation that stands alone.
    std::string before = " ";
    std::string after;
    std::size_t line = 0;  ///< From 1, or 0 if the words came without lines.
    bool starts_sentence = false;
    bool is_aside = false;  ///< Such as [music] or a speaker's name, which is seldom said.
};

using Script = std::vector<ScriptWord>;

/// Prose, lines without punctuation, or old subtitles. The text is as text::decode gives it.
/// Throws past kMostWords.
Script parse_script(std::string_view text);

/// A transcript's words, each of which stays whole.
Script script_of(const Words& words);

/// Words from `first` up to `end`, on one line.
std::string written(const Script& script, std::size_t first, std::size_t end);

}  // namespace leeward::aligning
