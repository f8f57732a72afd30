#include "align/abbreviations.h"

#include <algorithm>
#include <array>

namespace leeward::aligning {
namespace {

constexpr Use kTitle = Use::kTitle;
constexpr Use kBeforeNumber = Use::kBeforeNumber;
constexpr Use kAfterNumber = Use::kAfterNumber;

// clang-format off
constexpr auto kAbbreviations = std::to_array<Abbreviation>({
    {"mr", "mister", kTitle}, {"mrs", "missus", kTitle}, {"ms", "ms|miss", kTitle},
    {"messrs", "messrs", kTitle}, {"dr", "doctor|drive", kTitle}, {"prof", "professor", kTitle},
    {"st", "saint|street", kTitle}, {"mt", "mount", kTitle}, {"rev", "reverend", kTitle},
    {"hon", "honorable", kTitle}, {"gen", "general", kTitle}, {"col", "colonel", kTitle},
    {"capt", "captain", kTitle}, {"lt", "lieutenant", kTitle}, {"sgt", "sergeant", kTitle},
    {"maj", "major", kTitle}, {"gov", "governor", kTitle}, {"sen", "senator", kTitle},
    {"rep", "representative", kTitle}, {"pres", "president", kTitle}, {"fr", "father", kTitle},
    {"mme", "madame", kTitle}, {"mlle", "mademoiselle", kTitle}, {"vs", "versus", kTitle},
    {"v", "versus", kTitle}, {"e.g", "for example", kTitle}, {"i.e", "that is", kTitle},
    {"cf", "compare", kTitle}, {"viz", "namely", kTitle}, {"approx", "approximately", kTitle},
    {"no", "number", kBeforeNumber}, {"nos", "numbers", kBeforeNumber},
    {"p", "page", kBeforeNumber}, {"pp", "pages", kBeforeNumber}, {"ch", "chapter", kBeforeNumber},
    {"fig", "figure", kBeforeNumber}, {"vol", "volume", kBeforeNumber},
    {"ca", "circa|about", kBeforeNumber}, {"jan", "january", kBeforeNumber},
    {"feb", "february", kBeforeNumber}, {"mar", "march", kBeforeNumber},
    {"apr", "april", kBeforeNumber}, {"jun", "june", kBeforeNumber}, {"jul", "july", kBeforeNumber},
    {"aug", "august", kBeforeNumber}, {"sep", "september", kBeforeNumber},
    {"sept", "september", kBeforeNumber}, {"oct", "october", kBeforeNumber},
    {"nov", "november", kBeforeNumber}, {"dec", "december", kBeforeNumber}, {"etc", "et cetera"},
    {"jr", "junior"}, {"sr", "senior"}, {"inc", "incorporated"}, {"ltd", "limited"},
    {"co", "company"}, {"corp", "corporation"}, {"bros", "brothers"}, {"dept", "department"},
    {"govt", "government"}, {"univ", "university"}, {"ave", "avenue"}, {"rd", "road"},
    {"blvd", "boulevard"}, {"hwy", "highway"}, {"apt", "apartment"}, {"mon", "monday"},
    {"tue", "tuesday"}, {"tues", "tuesday"}, {"wed", "wednesday"}, {"thu", "thursday"},
    {"thurs", "thursday"}, {"fri", "friday"}, {"sat", "saturday"}, {"sun", "sunday"},
    {"ok", "okay"}, {"w/o", "without"}, {"mph", "miles per hour|miles an hour"},
    {"km/h", "kilometers per hour|kilometers an hour"},
    {"kph", "kilometers per hour|kilometers an hour"}, {"m/s", "meters per second|meters a second"},
    {"sq", "square"}, {"km", "kilometers|kilometer", kAfterNumber},
    {"m", "meters|meter|million", kAfterNumber}, {"cm", "centimeters|centimeter", kAfterNumber},
    {"mm", "millimeters|millimeter", kAfterNumber}, {"mi", "miles|mile", kAfterNumber},
    {"ft", "feet|foot", kAfterNumber}, {"yd", "yards|yard", kAfterNumber},
    {"in", "inches|inch", kAfterNumber}, {"kg", "kilograms|kilogram|kilos", kAfterNumber},
    {"g", "grams|gram", kAfterNumber}, {"mg", "milligrams|milligram", kAfterNumber},
    {"lb", "pounds|pound", kAfterNumber}, {"lbs", "pounds", kAfterNumber},
    {"oz", "ounces|ounce", kAfterNumber}, {"l", "liters|liter", kAfterNumber},
    {"ml", "milliliters", kAfterNumber}, {"tsp", "teaspoons|teaspoon", kAfterNumber},
    {"tbsp", "tablespoons|tablespoon", kAfterNumber}, {"h", "hours|hour", kAfterNumber},
    {"hr", "hours|hour", kAfterNumber}, {"hrs", "hours", kAfterNumber},
    {"min", "minutes|minute", kAfterNumber}, {"mins", "minutes", kAfterNumber},
    {"s", "seconds|second", kAfterNumber}, {"sec", "seconds|second", kAfterNumber},
    {"k", "thousand", kAfterNumber}, {"bn", "billion", kAfterNumber}, {"hz", "hertz", kAfterNumber},
    {"khz", "kilohertz", kAfterNumber}, {"mhz", "megahertz", kAfterNumber},
    {"ghz", "gigahertz", kAfterNumber}, {"db", "decibels", kAfterNumber},
    {"kb", "kilobytes", kAfterNumber}, {"mb", "megabytes", kAfterNumber},
    {"gb", "gigabytes", kAfterNumber}, {"tb", "terabytes", kAfterNumber},
    {"w", "watts|watt", kAfterNumber}, {"kw", "kilowatts", kAfterNumber},
    {"kt", "knots", kAfterNumber}, {"c", "celsius|degrees celsius|cents", kAfterNumber},
    {"f", "fahrenheit|degrees fahrenheit", kAfterNumber}, {"x", "times|by", kAfterNumber},
    {"am", "a m", kAfterNumber}, {"pm", "p m", kAfterNumber},
});
// clang-format on

}  // namespace

const Abbreviation* find_abbreviation(std::string_view spelling) {
    const auto* found = std::ranges::find(kAbbreviations, spelling, &Abbreviation::spelling);
    return found == kAbbreviations.end() ? nullptr : found;
}

}  // namespace leeward::aligning
