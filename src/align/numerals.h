#pragma once

// English numbers in words. ICU has rules for some of these, but in its locale data, which a
// release does not carry.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace leeward::aligning {

/// The ways to say something, likeliest first. Each is words in lower case with spaces between.
using Readings = std::vector<std::string>;

/// Each of the first followed by each of the second; only the likeliest, if they are many.
Readings operator*(const Readings& first, const Readings& second);
/// Those of both, each once.
Readings operator+(Readings first, const Readings& second);

/// Digits, perhaps with commas and a decimal point, as an amount, a year or a code.
Readings read_number(std::string_view numeral);
/// Only as an amount.
Readings read_amount(std::string_view numeral);
/// One at a time.
Readings read_digits(std::string_view digits);
Readings as_ordinals(Readings numbers);
Readings as_plurals(Readings numbers);

Readings read_money(std::string_view numeral, std::string_view unit, std::string_view small_units);
Readings read_time(unsigned hour, unsigned minute);
/// None if there is no such day. The year may be empty.
Readings read_date(unsigned month, unsigned day, std::string_view year);
Readings read_fraction(unsigned above, unsigned below);

/// Its name, or the start of its name.
bool is_month(std::string_view spelling);
/// Of a Roman numeral in lower case.
std::optional<unsigned> roman_value(std::string_view spelling);

}  // namespace leeward::aligning
