#include "align/spelling.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>

namespace leeward::aligning {
namespace {

/// Removes the first character of text that has one.
char32_t take_character(std::string_view& text) {
    const auto* units = reinterpret_cast<const std::uint8_t*>(text.data());
    std::size_t at = 0;
    UChar32 c = 0;
    U8_NEXT_OR_FFFD(units, at, text.size(), c);
    text.remove_prefix(at);
    return static_cast<char32_t>(c);
}

bool is_in(std::u32string_view set, char32_t c) { return set.find(c) != std::u32string_view::npos; }

bool has_category(char32_t c, std::uint32_t mask) {
    return (U_GET_GC_MASK(static_cast<UChar32>(c)) & mask) != 0;
}

bool is_sounded(char32_t c) {
    return has_category(c, U_GC_L_MASK | U_GC_N_MASK | U_GC_M_MASK | U_GC_SC_MASK) ||
           is_in(U"%&+=@°×§", c);
}

/// Letters that Unicode does not take apart, and marks with several forms.
constexpr std::array<std::pair<char32_t, const char16_t*>, 16> kPlainForms{{{U'æ', u"ae"},
                                                                            {U'œ', u"oe"},
                                                                            {U'ø', u"o"},
                                                                            {U'ł', u"l"},
                                                                            {U'đ', u"d"},
                                                                            {U'ð', u"th"},
                                                                            {U'þ', u"th"},
                                                                            {U'ı', u"i"},
                                                                            {U'’', u"'"},
                                                                            {U'‘', u"'"},
                                                                            {U'ʼ', u"'"},
                                                                            {U'`', u"'"},
                                                                            {U'⁄', u"/"},
                                                                            {U'−', u"-"},
                                                                            {U'\u00AD', u""},
                                                                            {U'\u2060', u""}}};

}  // namespace

std::string plain_spelling(std::string_view word) {
    if (std::ranges::all_of(word, [](unsigned char c) { return c < 0x80 && c != '`'; })) {
        std::string lower(word);  // spares the trip through UTF-16
        std::ranges::transform(lower, lower.begin(), [](char c) {
            return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
        });
        return lower;
    }
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2& form = *icu::Normalizer2::getNFKDInstance(status);
    icu::UnicodeString apart;
    while (!word.empty()) {
        const char32_t c = take_character(word);
        if (has_category(c, U_GC_NO_MASK) && apart.length() > 0) {  // 2½ is not 21/2
            apart.append(u'_');
        }
        apart.append(form.normalize(icu::UnicodeString(static_cast<UChar32>(c)), status));
    }
    apart.foldCase();
    icu::UnicodeString plain;
    for (std::int32_t at = 0; at < apart.length(); at = apart.moveIndex32(at, 1)) {
        const auto c = static_cast<char32_t>(apart.char32At(at));
        const auto* other =
            std::ranges::find(kPlainForms, c, &decltype(kPlainForms)::value_type::first);
        if (other != kPlainForms.end()) {
            plain.append(other->second, -1);
        } else if (has_category(c, U_GC_PD_MASK)) {
            plain.append(u'-');
        } else if (!has_category(c, U_GC_MN_MASK)) {
            plain.append(static_cast<UChar32>(c));
        }
    }
    std::string utf8;
    return plain.toUTF8String(utf8);
}

bool is_sayable(std::string_view word) { return !bare(word).empty(); }

std::string_view bare(std::string_view word) {
    const char* first = nullptr;
    const char* end = nullptr;
    while (!word.empty()) {
        const char* start = word.data();
        if (is_sounded(take_character(word))) {
            first = first == nullptr ? start : first;
            end = word.data();
        }
    }
    return {first, end};
}

bool starts_small(std::string_view word) {
    word = bare(word);
    return !word.empty() && has_category(take_character(word), U_GC_LL_MASK);
}

bool is_in_capitals(std::string_view word) {
    bool has_capital = false;
    while (!word.empty()) {
        const char32_t c = take_character(word);
        if (has_category(c, U_GC_LL_MASK)) {
            return false;
        }
        has_capital = has_capital || has_category(c, U_GC_LU_MASK);
    }
    return has_capital;
}

bool ends_with_mark(std::string_view word, std::u32string_view marks) {
    bool ends = false;
    while (!word.empty()) {
        const char32_t c = take_character(word);
        const bool closes =
            has_category(c, U_GC_PE_MASK | U_GC_PF_MASK | U_GC_PI_MASK) || is_in(U"\"'*_ ", c);
        ends = closes ? ends : is_in(marks, c);
    }
    return ends;
}

std::size_t length_of(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](char c) { return !U8_IS_TRAIL(c); }));
}

}  // namespace leeward::aligning
