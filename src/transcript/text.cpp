#include "transcript/text.h"

#include <fmt/core.h>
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

std::string composed_utf8(const icu::UnicodeString& text) {
    UErrorCode status = U_ZERO_ERROR;
    std::string result;
    return icu::Normalizer2::getNFCInstance(status)->normalize(text, status).toUTF8String(result);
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

}  // namespace

std::string decode(std::string_view bytes) {
    const auto size = static_cast<std::int32_t>(bytes.size());
    UErrorCode status = U_ZERO_ERROR;
    const char* marked = ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &status);
    icu::UnicodeString text(bytes.data(), size, marked != nullptr ? marked : "UTF-8");
    for (const char16_t bad : {u'\uFFFD', u'\0'}) {
        if (const std::int32_t at = text.indexOf(bad); at >= 0) {
            throw std::runtime_error(
                fmt::format("line {}: this is not UTF-8 text; save the file as UTF-8",
                            1 + std::count(text.getBuffer(), text.getBuffer() + at, u'\n')));
        }
    }
    // Files that were joined have marks inside them too.
    text.findAndReplace(u'\uFEFF', {}).findAndReplace(u'\u200B', {});
    for (const char16_t space : {u'\u00A0', u'\u202F', u'\u3000'}) {
        text.findAndReplace(space, u' ');
    }
    return composed_utf8(text);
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
        set.addAll(u".,;:!?\"“”„«»…—¿¡。、，！？؟،।").freeze();
        return set;
    }();
    word.remove_prefix(marks.spanUTF8(word.data(), piece(word).size(), USET_SPAN_SIMPLE));
    return std::string(
        word.substr(0, marks.spanBackUTF8(word.data(), piece(word).size(), USET_SPAN_SIMPLE)));
}

std::string comparable(std::string_view word) {
    const std::string bare = without_punctuation(word);
    return composed_utf8(icu::UnicodeString::fromUTF8(piece(bare.empty() ? word : bare))
                             .foldCase()
                             .findAndReplace(u'’', u'\''));
}

std::string as_id(std::string_view name) {
    std::string id = composed_utf8(icu::UnicodeString::fromUTF8(piece(name)));
    std::ranges::replace_if(id, is_space, '_');
    return id;
}

}  // namespace leeward::text
