#pragma once

// Text as users save it. All that comes out of here is UTF-8 in Unicode's composed form.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace leeward::text {

constexpr std::size_t kLongestLineBytes = std::size_t{16} << 20U;

using Fields = std::span<const std::string_view>;

/// UTF-8, or whatever a byte-order mark says. Throws, with the line, if the bytes are neither.
std::string decode(std::string bytes);

/// As `decode`, for UTF-8 in which a broken character may stand as U+FFFD.
std::string decode_leniently(std::string_view bytes);

/// Empties the lines that are not UTF-8, and gives their numbers. Leaves UTF-16 and UTF-32 alone.
std::vector<std::size_t> empty_undecodable_lines(std::string& bytes);

/// The runs between spaces, tabs and line ends.
std::vector<std::string_view> split(std::string_view text);

/// Visits each line that is not blank. What `visit` throws gets the line's number.
void for_each_line(std::string_view text, const std::function<void(Fields)>& visit);

/// Nothing unless the whole field is a finite number.
std::optional<double> number(std::string_view field);

/// A word without the sentence's punctuation around it. It may come out empty.
std::string without_punctuation(std::string_view word);

/// Whether a field is nothing but a sentence's punctuation: marks, dashes, quotes and brackets.
bool is_punctuation(std::string_view field);

/// What two spellings of one word have in common: no case, no punctuation around it, and one kind
/// of apostrophe.
std::string comparable(std::string_view word);

/// A file's name as an utterance's ID, which is one field.
std::string as_id(std::string_view name);

}  // namespace leeward::text
