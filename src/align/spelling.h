#pragma once

// What the characters of a written word say about it.

#include <string>
#include <string_view>

namespace leeward::aligning {

/// In lower case, without accents, and with one kind of apostrophe, dash and slash. A fraction or a
/// ligature comes apart.
std::string plain_spelling(std::string_view word);

/// Whether it has a letter, a digit, or a sign that is read aloud.
bool is_sayable(std::string_view word);

/// Without the quotes, brackets and marks around it.
std::string_view bare(std::string_view word);

/// Whether its first letter is a small one.
bool starts_small(std::string_view word);

/// Whether it has capitals, and no small letters.
bool is_in_capitals(std::string_view word);

/// Whether its last mark, inside any quotes and brackets, is one of `marks`.
bool ends_with_mark(std::string_view word, std::u32string_view marks);

constexpr std::u32string_view kSentenceMarks = U".!?…。！？؟।";
constexpr std::u32string_view kClauseMarks = U",;:—–-、，";

/// In characters.
std::size_t length_of(std::string_view text);

}  // namespace leeward::aligning
