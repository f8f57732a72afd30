#include "transcript/text.h"

#include <fmt/format.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/uniset.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

namespace leeward::text {
namespace {

bool is_space(char c) { return static_cast<unsigned char>(c) <= ' '; }

icu::StringPiece piece(std::string_view text) {
    return {text.data(), static_cast<std::int32_t>(text.size())};
}

std::string composed(std::string utf8) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2& form = *icu::Normalizer2::getNFCInstance(status);
    if (form.isNormalizedUTF8(piece(utf8), status) != 0) {
        return utf8;
    }
    std::string result;
    icu::StringByteSink<std::string> sink(&result);
    form.normalizeUTF8(0, piece(utf8), sink, nullptr, status);
    return result;
}

std::string as_utf8(const icu::UnicodeString& text) {
    std::string utf8;
    return text.toUTF8String(utf8);
}

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

void split_into(std::string_view text, std::vector<std::string_view>& fields) {
    fields.clear();
    const auto* end = text.begin();
    for (const auto* start = end;
         (start = std::find_if_not(end, text.end(), is_space)) != text.end();) {
        end = std::find_if(start, text.end(), is_space);
        fields.emplace_back(start, end);
    }
}

/// The encoding that a byte-order mark names. Null for UTF-8.
const char* marked_encoding(std::string_view bytes) {
    UErrorCode status = U_ZERO_ERROR;
    const char* marked =
        ucnv_detectUnicodeSignature(bytes.data(), piece(bytes).size(), nullptr, &status);
    return marked != nullptr && std::string_view(marked) != "UTF-8" ? marked : nullptr;
}

constexpr std::u16string_view kMarks = u".,;:!?\"“”„«»‹›…—―¿¡。、，！？；：「」『』؟،।";

}  // namespace

std::string decode_leniently(std::string_view bytes) {
    const char* marked = marked_encoding(bytes);
    return marked != nullptr ? decode(std::string(bytes))
                             : composed(as_utf8(icu::UnicodeString::fromUTF8(piece(bytes))));
}

std::vector<std::size_t> empty_undecodable_lines(std::string& bytes) {
    std::vector<std::size_t> lines;
    const auto* units = reinterpret_cast<const std::uint8_t*>(bytes.data());
    const std::size_t size = marked_encoding(bytes) == nullptr ? bytes.size() : 0;
    for (std::size_t at = 0, line = 1, line_start = 0; at < size;) {
        UChar32 c = 0;
        U8_NEXT(units, at, size, c);
        if (c < 0) {
            at = std::min(bytes.find_first_of("\r\n", at), size);
            std::fill(&bytes[line_start], &bytes[at], ' ');
            lines.push_back(line);
        } else if (c == '\n' || (c == '\r' && bytes[at] != '\n')) {
            ++line;
            line_start = at;
        }
    }
    return lines;
}

std::string decode(std::string bytes) {
    if (const char* marked = marked_encoding(bytes)) {
        bytes = as_utf8({bytes.data(), piece(bytes).size(), marked});
    }
    // In place, since a language model may be a large part of the memory.
    const auto* units = reinterpret_cast<const std::uint8_t*>(bytes.data());
    char* kept = bytes.data();
    for (std::size_t at = 0; at < bytes.size();) {
        std::size_t first = at;
        UChar32 c = 0;
        U8_NEXT_OR_FFFD(units, at, bytes.size(), c);
        if (c == 0xFFFD || c == 0) {
            throw std::runtime_error(
                fmt::format("line {}: this is not UTF-8 text; save the file as UTF-8",
                            1 + std::count(bytes.data(), kept, '\n')));
        }
        if (c == u'\u00A0' || c == u'\u202F' || c == u'\u3000') {
            *kept++ = ' ';
        } else if (c != u'\uFEFF' && c != u'\u200B') {  // joined files have marks inside them too
            while (first < at) {
                *kept++ = bytes[first++];
            }
        }
    }
    bytes.resize(static_cast<std::size_t>(kept - bytes.data()));
    return composed(std::move(bytes));
}

std::vector<std::string_view> split(std::string_view text) {
    std::vector<std::string_view> fields;
    split_into(text, fields);
    return fields;
}

void for_each_line(std::string_view text, const std::function<void(Fields)>& visit) {
    std::vector<std::string_view> fields;
    for (std::size_t line = 1; !text.empty(); ++line) {
        const std::string_view content(text.begin(), std::ranges::find_if(text, [](char c) {
                                           return c == '\n' || c == '\r';
                                       }));
        try {
            if (content.size() > kLongestLineBytes) {
                throw std::runtime_error(
                    fmt::format("is longer than the limit of {} MiB", kLongestLineBytes >> 20U));
            }
            if (split_into(content, fields); !fields.empty()) {
                visit(fields);
            }
        } catch (const std::runtime_error& error) {
            throw std::runtime_error(fmt::format("line {}: {}", line, error.what()));
        }
        text.remove_prefix(content.size());
        text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    }
}

std::optional<double> number(std::string_view field) {
    double value = 0;
    const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
    return error == std::errc() && end == field.end() && std::isfinite(value) ? std::optional(value)
                                                                              : std::nullopt;
}

std::string without_punctuation(std::string_view word) {
    static const icu::UnicodeSet marks = [] {
        icu::UnicodeSet set;
        set.addAll(icu::UnicodeString(kMarks.data(), kMarks.size())).freeze();
        return set;
    }();
    word.remove_prefix(marks.spanUTF8(word.data(), piece(word).size(), USET_SPAN_SIMPLE));
    return std::string(
        word.substr(0, marks.spanBackUTF8(word.data(), piece(word).size(), USET_SPAN_SIMPLE)));
}

bool is_punctuation(std::string_view field) {
    static const icu::UnicodeSet marks = [] {
        icu::UnicodeSet set;
        set.addAll(icu::UnicodeString(kMarks.data(), kMarks.size()))
            .addAll(u"-‐‑‒–−'‘’‚()•")
            .freeze();
        return set;
    }();
    return marks.spanUTF8(field.data(), piece(field).size(), USET_SPAN_SIMPLE) ==
           piece(field).size();
}

std::string comparable(std::string_view word) {
    std::string bare = without_punctuation(word);
    if (bare.empty()) {
        bare = word;
    }
    if (is_ascii(bare)) {  // spares the trip through UTF-16
        std::ranges::transform(bare, bare.begin(),
                               [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
        return bare;
    }
    return composed(
        as_utf8(icu::UnicodeString::fromUTF8(piece(bare)).foldCase().findAndReplace(u'’', u'\'')));
}

std::string as_id(std::string_view name) {
    std::string id = composed(as_utf8(icu::UnicodeString::fromUTF8(piece(name))));
    std::ranges::replace_if(id, is_space, '_');
    return id;
}

}  // namespace leeward::text
