#pragma once

#include <string>

namespace leeward::text {

/// A table as plain lines. Quoted cells lose their quotes, and a
/// first row of column names goes. Cells are parted by tabs; with `is_csv`, by commas or semicolons
/// too.
std::string from_spreadsheet(std::string table, bool is_csv);

}  // namespace leeward::text
