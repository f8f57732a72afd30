#include "align/readings.h"

#include <algorithm>
#include <array>
#include <span>

#include "align/abbreviations.h"
#include "align/spelling.h"

namespace leeward::aligning {
namespace {

constexpr std::size_t kLongestWordBytes = 100;
constexpr std::size_t kLongestInitials = 6;

struct Currency {
    std::string_view sign;
    std::string_view unit;
    std::string_view small_units;
};
constexpr std::array<Currency, 5> kCurrencies{{{"$", "dollar", "cents"},
                                               {"£", "pound", "pence"},
                                               {"€", "euro", "cents"},
                                               {"¥", "yen", ""},
                                               {"₹", "rupee", ""}}};

/// An empty reading is silence.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kSymbols{
    {{"%", "percent"},
     {"&", "and"},
     {"+", "plus"},
     {"=", "equals"},
     {"@", "at"},
     {"°", "degrees|degree"},
     {"×", "times|by"},
     {"§", "section"},
     {"¢", "cents"},
     {"#", "number||hash tag"},
     {"/", "|slash|or|per"},
     {".", "|dot|point"},
     {":", "|to"},
     {"_", ""}}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

Readings listed(std::string_view readings) {
    Readings all{""};
    for (const char c : readings) {
        if (c == '|') {
            all.emplace_back();
        } else {
            all.back() += c;
        }
    }
    return all;
}

const Currency* currency_at(std::string_view text) {
    const auto* found = std::ranges::find_if(
        kCurrencies, [&](const Currency& currency) { return text.starts_with(currency.sign); });
    return found == kCurrencies.end() ? nullptr : found;
}

const std::pair<std::string_view, std::string_view>* symbol_at(std::string_view text) {
    const auto* found = std::ranges::find_if(
        kSymbols, [&](const auto& symbol) { return text.starts_with(symbol.first); });
    return found == kSymbols.end() ? nullptr : found;
}

Readings scale_named(std::string_view spelling) {
    for (const auto& [name, shortly] : {std::pair("thousand", "k"),
                                        {"million", "m"},
                                        {"billion", "bn"},
                                        {"billion", "b"},
                                        {"trillion", "tn"}}) {
        if (spelling == name || spelling == shortly) {
            return {name};
        }
    }
    return {};
}

/// Its plain spelling, with the sign or point that starts a number.
std::string spelling_of(std::string_view word) {
    const std::string plain = plain_spelling(word.substr(0, kLongestWordBytes));
    const std::string_view core = bare(plain);
    if (core.empty()) {
        return "";
    }
    const auto start = static_cast<std::size_t>(core.data() - plain.data());
    const bool is_signed =
        start > 0 && (plain[start - 1] == '#' ||
                      (is_digit(core[0]) && (plain[start - 1] == '-' || plain[start - 1] == '.')));
    return is_signed ? plain.substr(start - 1, core.size() + 1) : std::string(core);
}

/// The runs of up to four digits, if the text is just those with `separator` between.
std::vector<std::string> numbers_between(std::string_view text, char separator) {
    std::vector<std::string> numbers{""};
    for (const char c : text) {
        if (c == separator && !numbers.back().empty()) {
            numbers.emplace_back();
        } else if (is_digit(c) && numbers.back().size() < 4) {
            numbers.back() += c;
        } else {
            return {};
        }
    }
    return numbers.back().empty() ? std::vector<std::string>() : numbers;
}

unsigned value_of(const std::string& digits) { return static_cast<unsigned>(std::stoul(digits)); }

/// Reads one word from left to right, a number, a run of letters or a symbol at a time.
class WordReader {
public:
    WordReader(const Script& script, std::size_t word)
        : written_(script[word].text),
          spelling_(spelling_of(written_)),
          before_(word > 0 ? spelling_of(script[word - 1].text) : ""),
          after_(word + 1 < script.size() ? spelling_of(script[word + 1].text) : ""),
          rest_(spelling_) {
        // In a script that is all capitals, they say nothing.
        const auto near = std::span(script).subspan(word - std::min<std::size_t>(word, 3));
        among_capitals_ =
            std::ranges::none_of(near.first(std::min<std::size_t>(near.size(), 7)),
                                 [](const ScriptWord& other) { return starts_small(other.text); });
    }

    Aloud read() {
        if (spelling_.empty()) {
            return {};
        }
        Readings in_parts{""};
        while (!rest_.empty()) {
            in_parts = in_parts * next_part();
        }
        Aloud aloud{as_whole() + in_parts + as_telephone()};
        if (is_letters(spelling_) && spelling_.size() <= kLongestInitials) {
            const bool has_vowel = spelling_.find_first_of("aeiouy") != std::string::npos;
            const bool has_capitals = is_in_capitals(stem(written_));
            if (has_capitals && !among_capitals_) {
                aloud.usual = aloud.usual + spelled(spelling_);
            } else if (has_capitals || !has_vowel) {
                aloud.if_unknown = spelled(spelling_);
            }
        }
        std::erase(aloud.usual, "");
        return aloud;
    }

private:
    static bool is_letters(std::string_view text) {
        return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz'") == std::string_view::npos;
    }

    /// Without the s of a plural or a possessive.
    static std::string_view stem(std::string_view word) {
        word = bare(word);
        return word.ends_with('s') ? bare(word.substr(0, word.size() - 1)) : word;
    }

    static Readings spelled(std::string_view letters) {
        std::string words;
        for (const char c : letters) {
            const bool joins = words.empty() || c == '\'' || words.back() == '\'';
            words.append(joins ? "" : " ") += c;
        }
        if (words.ends_with(" s") && words.size() > 3) {
            return {words, words.substr(0, words.size() - 2) + "'s"};
        }
        return {words};
    }

    Readings expansions(std::string_view spelling, bool follows_number) const {
        const Abbreviation* found = find_abbreviation(spelling);
        if (found == nullptr) {
            return {};
        }
        const bool fits = found->use == Use::kAfterNumber ? follows_number
                          : found->use == Use::kBeforeNumber
                              ? has_digit(after_) || (is_month(spelling) && follows_number)
                              : true;
        return fits ? listed(found->readings) : Readings();
    }

    /// Readings that take in all of the word, or its neighbours.
    Readings as_whole() const {
        Readings readings = expansions(spelling_, has_digit(before_)) + as_date() + as_roman();
        if (const Currency* currency = currency_at(before_); currency != nullptr) {
            readings = scale_named(spelling_) * units_of(*currency) + readings;
        }
        return readings;
    }

    Readings as_date() const {
        Readings readings;
        for (const char separator : {'/', '-', '.'}) {
            const std::vector<std::string> n = numbers_between(spelling_, separator);
            if (n.size() == 3 && n[0].size() == 4) {
                return read_date(value_of(n[1]), value_of(n[2]), n[0]);
            }
            if (n.size() == 2 && separator == '/') {
                const Readings fraction = read_fraction(value_of(n[0]), value_of(n[1]));
                readings = has_digit(before_) ? Readings{"and", ""} * fraction : fraction;
            }
            if (n.size() == 3 || (n.size() == 2 && separator == '/')) {
                const std::string year = n.size() == 3 ? n[2] : "";
                return readings + read_date(value_of(n[0]), value_of(n[1]), year) +
                       read_date(value_of(n[1]), value_of(n[0]), year);
            }
        }
        const std::size_t digits =
            std::min(spelling_.find_first_not_of("0123456789"), spelling_.size());
        if (digits == 0 || digits > 2 || !(is_month(before_) || is_month(after_))) {
            return {};
        }
        const Readings day =
            Readings{"", "the"} * as_ordinals(read_amount(spelling_.substr(0, digits)));
        return is_month(before_) ? day : day * Readings{"of", ""};
    }

    Readings as_telephone() const {
        const std::vector<std::string> groups = numbers_between(spelling_, '-');
        Readings readings{""};
        for (const std::string& group : groups) {
            readings = readings * read_digits(group);
        }
        return groups.size() > 1 ? readings : Readings();
    }

    Readings as_roman() const {
        const std::optional<unsigned> value = roman_value(spelling_);
        const bool is_counted = before_ == "chapter" || before_ == "part" || before_ == "war" ||
                                before_ == "act" || before_ == "book" || before_ == "volume";
        const bool looks_it =
            is_in_capitals(written_) && spelling_ != "i" &&
            (!among_capitals_ || spelling_.find_first_not_of("ivx") == std::string::npos);
        if (!value || !(is_counted || looks_it)) {
            return {};
        }
        const Readings number = read_amount(std::to_string(*value));
        return number + Readings{"the"} * as_ordinals(number);
    }

    static Readings units_of(const Currency& currency) {
        return {std::string(currency.unit) + 's', std::string(currency.unit)};
    }

    std::string_view take(std::size_t length) {
        const std::string_view taken = rest_.substr(0, length);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    bool digits_at(std::size_t at, std::size_t count) const {
        return at + count <= rest_.size() && std::ranges::all_of(rest_.substr(at, count), is_digit);
    }

    bool at_numeral() const { return digits_at(0, 1) || (at_start() && rest_[0] == '.'); }
    bool at_start() const { return rest_.size() == spelling_.size(); }

    std::string_view take_numeral() {
        std::size_t end = 0;
        for (bool has_point = false; end < rest_.size(); ++end) {
            const bool groups =
                rest_[end] == ',' && !has_point && digits_at(end + 1, 3) && !digits_at(end + 1, 4);
            const bool is_point = rest_[end] == '.' && !has_point && digits_at(end + 1, 1);
            if (!is_digit(rest_[end]) && !groups && !is_point) {
                break;
            }
            has_point = has_point || is_point;
        }
        return take(end);
    }

    /// With the apostrophes inside it. Any character that is not ASCII or a symbol is a letter.
    std::size_t letters_ahead() const {
        std::size_t end = 0;
        while (end < rest_.size() && (is_letters(rest_.substr(end, 1)) ||
                                      (static_cast<unsigned char>(rest_[end]) >= 0x80 &&
                                       symbol_at(rest_.substr(end)) == nullptr &&
                                       currency_at(rest_.substr(end)) == nullptr))) {
            ++end;
        }
        return end;
    }

    Readings next_money(const Currency& currency) {
        take(currency.sign.size());
        if (!digits_at(0, 1) && !(rest_.starts_with('.') && digits_at(1, 1))) {
            return units_of(currency);
        }
        const std::string_view numeral = take_numeral();
        if (const Readings scale = scale_named(rest_.substr(0, letters_ahead())); !scale.empty()) {
            take(letters_ahead());
            return read_amount(numeral) * scale * (units_of(currency) + Readings{""});
        }
        const Readings money = read_money(numeral, currency.unit, currency.small_units);
        return scale_named(after_).empty() ? money + read_amount(numeral)
                                           : read_amount(numeral) + money;
    }

    Readings next_number() {
        const std::string numeral(take_numeral());
        if (numeral.size() <= 2 && is_digit(numeral[0]) && rest_.starts_with(':') &&
            digits_at(1, 2) && !digits_at(1, 3) && rest_[1] < '6') {
            return read_time(value_of(numeral), value_of(std::string(take(3).substr(1))));
        }
        if (rest_.starts_with('_') && digits_at(1, 1)) {
            const std::vector<std::string> n = numbers_between(rest_.substr(1, 3), '/');
            if (n.size() == 2 && value_of(n[0]) > 0 && value_of(n[0]) < value_of(n[1])) {
                take(4);
                return read_amount(numeral) * Readings{"and"} *
                       read_fraction(value_of(n[0]), value_of(n[1]));
            }
        }
        const std::string_view ending = rest_.substr(0, letters_ahead());
        if (ending == "st" || ending == "nd" || ending == "rd" || ending == "th") {
            take(ending.size());
            return as_ordinals(read_amount(numeral));
        }
        if (ending == "s" || ending == "'s") {
            take(ending.size());
            return as_plurals(read_number(numeral)) + read_amount(numeral) * Readings{"seconds"};
        }
        return read_number(numeral);
    }

    Readings next_letters() {
        const std::string_view passed(spelling_.data(), rest_.data());
        if (Readings unit = expansions(rest_, has_digit(passed));
            !at_start() && rest_.find('/') != std::string_view::npos && !unit.empty()) {
            take(rest_.size());
            return unit;
        }
        const std::string_view letters = take(letters_ahead());
        Readings readings{std::string(letters)};
        if (letters.size() == spelling_.size()) {
            return readings;
        }
        // A part of a longer word, such as A4, MP3, US-led or www.example.com.
        const bool may_be_initials = has_digit(spelling_) || !starts_small(written_) ||
                                     letters.find_first_of("aeiouy") == std::string_view::npos;
        if (is_letters(letters) && letters.size() <= 3 && may_be_initials) {
            readings = readings + spelled(letters);
        }
        const bool follows_number = has_digit(passed) || (passed == "°" && has_digit(before_));
        return follows_number ? expansions(letters, true) + readings : readings;
    }

    Readings next_part() {
        if (const Currency* currency = currency_at(rest_); currency != nullptr) {
            return next_money(*currency);
        }
        if (at_numeral()) {
            return next_number();
        }
        if (letters_ahead() > 0) {
            return next_letters();
        }
        if (const auto* symbol = symbol_at(rest_); symbol != nullptr) {
            take(symbol->first.size());
            return listed(symbol->second);
        }
        const bool is_first = at_start();
        const bool follows_digit = !is_first && is_digit(rest_.data()[-1]);
        if (take(1) == "-" && digits_at(0, 1) && (is_first || follows_digit)) {
            return is_first ? Readings{"minus", "negative", ""} : Readings{"to", "", "through"};
        }
        return {""};
    }

    std::string_view written_;
    std::string spelling_;
    std::string before_;
    std::string after_;
    std::string_view rest_;  ///< Of the spelling.
    bool among_capitals_ = false;
};

}  // namespace

Aloud read_aloud(const Script& script, std::size_t word) {
    const std::string& text = script[word].text;
    const bool is_marker =
        !script[word].is_aside && ((text.starts_with('<') && text.ends_with('>')) ||
                                   (text.starts_with('[') && text.ends_with(']')));
    return is_marker || text.size() > kLongestWordBytes ? Aloud() : WordReader(script, word).read();
}

}  // namespace leeward::aligning
