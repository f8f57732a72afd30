#include "align/numerals.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace leeward::aligning {
namespace {

constexpr std::size_t kMostReadings = 32;
constexpr std::size_t kLongestAmountDigits = 15;

constexpr std::array kUnits{"zero",    "one",     "two",       "three",    "four",
                            "five",    "six",     "seven",     "eight",    "nine",
                            "ten",     "eleven",  "twelve",    "thirteen", "fourteen",
                            "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"};
constexpr std::array kTens{"twenty", "thirty",  "forty",  "fifty",
                           "sixty",  "seventy", "eighty", "ninety"};
constexpr std::array<std::pair<std::uint64_t, const char*>, 5> kScales{{{1000000000000, "trillion"},
                                                                        {1000000000, "billion"},
                                                                        {1000000, "million"},
                                                                        {1000, "thousand"},
                                                                        {100, "hundred"}}};
constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};

std::string joined(const std::string& first, const std::string& second) {
    return first.empty() || second.empty() ? first + second : first + ' ' + second;
}

/// `link` comes before the tens and units, as "and" does in Britain.
std::string cardinal(std::uint64_t n, const std::string& link = "") {
    for (const auto& [scale, name] : kScales) {
        if (n >= scale) {
            const std::uint64_t rest = n % scale;
            return joined(joined(cardinal(n / scale, link), name),
                          rest == 0 ? "" : joined(rest < 100 ? link : "", cardinal(rest, link)));
        }
    }
    return n < 20 ? kUnits[n] : joined(kTens[n / 10 - 2], n % 10 == 0 ? "" : kUnits[n % 10]);
}

Readings cardinals(std::uint64_t n) {
    Readings readings = Readings{cardinal(n)} + Readings{cardinal(n, "and")};
    for (const std::string& reading : Readings(readings)) {
        if (n >= 100 && reading.starts_with("one ")) {
            readings.push_back("a" + reading.substr(3));
        }
    }
    if (n > 1000 && n < 10000 && n / 100 % 10 != 0) {
        const Readings rest{cardinal(n % 100), "and " + cardinal(n % 100)};
        readings = readings +
                   Readings{cardinal(n / 100) + " hundred"} * (n % 100 == 0 ? Readings{""} : rest);
    }
    return readings;
}

/// The second half of a year or a time.
std::string last_pair(std::uint64_t n) {
    return n == 0 ? "hundred" : joined(n < 10 ? "oh" : "", cardinal(n));
}

/// The digits before the point, and those after it.
std::pair<std::string, std::string> parts_of(std::string_view numeral) {
    const std::size_t point = std::min(numeral.find('.'), numeral.size());
    std::string whole(numeral.substr(0, point));
    std::erase(whole, ',');
    return {whole, std::string(numeral.substr(std::min(point + 1, numeral.size())))};
}

template <class Change>
Readings with_last_words(Readings readings, Change change) {
    for (std::string& reading : readings) {
        const std::size_t start = reading.rfind(' ') + 1;
        reading = reading.substr(0, start) + change(reading.substr(start));
    }
    return readings;
}

}  // namespace

Readings operator*(const Readings& first, const Readings& second) {
    Readings both;
    for (std::size_t rank = 0; rank < first.size() + second.size(); ++rank) {
        for (std::size_t i = 0; i <= rank && i < first.size() && both.size() < kMostReadings; ++i) {
            if (rank - i < second.size()) {
                both.push_back(joined(first[i], second[rank - i]));
            }
        }
    }
    return both;
}

Readings operator+(Readings first, const Readings& second) {
    for (const std::string& reading : second) {
        if (std::ranges::count(first, reading) == 0) {
            first.push_back(reading);
        }
    }
    return first;
}

Readings read_digits(std::string_view digits) {
    Readings readings;
    for (const char* zero : {"zero", "oh"}) {
        std::string words;
        for (const char digit : digits) {
            words =
                joined(words, digit == '0' ? zero : kUnits[static_cast<std::size_t>(digit - '0')]);
        }
        readings = readings + Readings{words};
    }
    return readings;
}

Readings read_amount(std::string_view numeral) {
    const auto [whole, decimals] = parts_of(numeral);
    Readings readings = whole.empty()                         ? Readings{""}
                        : whole.size() > kLongestAmountDigits ? read_digits(whole)
                                                              : cardinals(std::stoull(whole));
    if (whole == "0") {
        readings = readings + Readings{decimals.empty() ? "oh" : "", "nought"};
    }
    if (decimals.empty()) {
        return readings;
    }
    Readings fraction = Readings{"point"} * read_digits(decimals);
    if (decimals.size() == 2 && decimals[0] != '0') {
        fraction.push_back("point " + cardinal(std::stoull(decimals)));
    }
    return readings * (decimals == "5" ? fraction + Readings{"and a half"} : fraction);
}

Readings read_number(std::string_view numeral) {
    Readings amounts = read_amount(numeral);
    if (numeral.find_first_of(",.") != std::string_view::npos || numeral.size() == 1) {
        return amounts;
    }
    if (numeral[0] == '0' || numeral.size() > 4) {
        return numeral[0] == '0' ? read_digits(numeral) + amounts : amounts + read_digits(numeral);
    }
    const std::uint64_t n = std::stoull(std::string(numeral));
    if (n < 100) {
        return amounts + read_digits(numeral);
    }
    const Readings in_pairs{joined(cardinal(n / 100), last_pair(n % 100))};
    const bool is_year = n > 1100 && n < 2100 && n / 10 != 200;
    return (is_year ? in_pairs + amounts : amounts + in_pairs) + read_digits(numeral);
}

Readings as_ordinals(Readings numbers) {
    return with_last_words(std::move(numbers), [](const std::string& word) -> std::string {
        for (const auto& [number, ordinal] : {std::pair("one", "first"),
                                              {"two", "second"},
                                              {"three", "third"},
                                              {"five", "fifth"},
                                              {"eight", "eighth"},
                                              {"nine", "ninth"},
                                              {"twelve", "twelfth"}}) {
            if (word == number) {
                return ordinal;
            }
        }
        return word.ends_with('y') ? word.substr(0, word.size() - 1) + "ieth" : word + "th";
    });
}

Readings as_plurals(Readings numbers) {
    return with_last_words(std::move(numbers), [](const std::string& word) {
        return word.ends_with('y') ? word.substr(0, word.size() - 1) + "ies"
                                   : word + (word.ends_with('x') ? "es" : "s");
    });
}

Readings read_money(std::string_view numeral, std::string_view unit, std::string_view small_units) {
    const auto [whole, decimals] = parts_of(numeral);
    const Readings units{std::string(unit) + (whole == "1" ? "" : "s"), std::string(unit)};
    if (decimals.size() != 2) {
        return read_amount(numeral) * units;
    }
    Readings large = read_amount(whole) * Readings{units[0]};
    if (decimals == "00") {
        return large;
    }
    const std::uint64_t cents = std::stoull(decimals);
    const Readings small{joined(cardinal(cents), std::string(small_units)), cardinal(cents)};
    const Readings all = large * Readings{"and", ""} * small;
    return whole.empty() || whole == "0" ? Readings{small[0]} + all
                                         : all + read_amount(whole) * Readings{last_pair(cents)};
}

Readings read_time(unsigned hour, unsigned minute) {
    const auto on_the_dial = [](unsigned h) { return cardinal((h + 11) % 12 + 1); };
    const Readings hours = Readings{cardinal(hour)} + Readings{on_the_dial(hour)};
    if (minute == 0) {
        return hours * Readings{"o'clock", "", "hundred"};
    }
    const auto span = [](unsigned minutes) {
        return minutes == 30   ? Readings{"half"}
               : minutes == 15 ? Readings{"quarter", "a quarter"}
                               : Readings{cardinal(minutes)};
    };
    return hours * Readings{last_pair(minute)} +
           (minute <= 30 ? span(minute) * Readings{"past " + on_the_dial(hour)}
                         : span(60 - minute) * Readings{"to " + on_the_dial(hour + 1)});
}

Readings read_date(unsigned month, unsigned day, std::string_view year) {
    if (month < 1 || month > kMonths.size() || day < 1 || day > 31) {
        return {};
    }
    const std::string name(kMonths[month - 1]);
    const std::string nth = as_ordinals({cardinal(day)})[0];
    const Readings days{name + ' ' + nth, "the " + nth + " of " + name, name + " the " + nth,
                        nth + " of " + name};
    Readings years = year.empty() ? Readings{""} : read_number(year);
    years.resize(std::min<std::size_t>(years.size(), 3));
    return days * years;
}

Readings read_fraction(unsigned above, unsigned below) {
    if (above == 0 || above >= below) {
        return {};
    }
    const Readings parts = below == 2   ? Readings{"half"}
                           : below == 4 ? Readings{"quarter", "fourth"}
                                        : as_ordinals({cardinal(below)});
    return above == 1 ? Readings{"a", "one", ""} * parts
                      : Readings{cardinal(above)} * as_plurals(parts);
}

bool is_month(std::string_view spelling) {
    return spelling.size() >= 3 && std::ranges::any_of(kMonths, [&](std::string_view month) {
               return month.starts_with(spelling);
           });
}

std::optional<unsigned> roman_value(std::string_view spelling) {
    static constexpr std::array<std::pair<std::string_view, unsigned>, 13> kSigns{{{"m", 1000},
                                                                                   {"cm", 900},
                                                                                   {"d", 500},
                                                                                   {"cd", 400},
                                                                                   {"c", 100},
                                                                                   {"xc", 90},
                                                                                   {"l", 50},
                                                                                   {"xl", 40},
                                                                                   {"x", 10},
                                                                                   {"ix", 9},
                                                                                   {"v", 5},
                                                                                   {"iv", 4},
                                                                                   {"i", 1}}};
    unsigned value = 0;
    for (const auto& [sign, worth] : kSigns) {
        for (int times = 0; times < 3 && spelling.starts_with(sign); ++times) {
            value += worth;
            spelling.remove_prefix(sign.size());
        }
    }
    return spelling.empty() && value > 0 ? std::optional(value) : std::nullopt;
}

}  // namespace leeward::aligning
