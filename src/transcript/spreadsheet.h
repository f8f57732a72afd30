#pragma once

#include <string>

namespace leeward::text {

/// A table as plain lines. Cells are parted by tabs; with `is_csv`, by commas or semicolons too.
/// Quoted cells lose their quotes. A first row of column names goes, and where it names an ID and a
/// text, or a word and its phones, only those two columns stay.
std::string from_spreadsheet(std::string table, bool is_csv);

}  // namespace leeward::text
