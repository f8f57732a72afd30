#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace leeward::report {

struct IndexRow {
    std::string name;
    std::string page;  ///< Its path from the index, or empty.
    std::string summary;
    std::vector<std::string> notes;
};

/// A page that lists recordings, and links to the report on each.
std::string make_index(const std::vector<IndexRow>& rows);

/// Whether a file that starts so is such a page.
bool is_index(std::string_view start);

}  // namespace leeward::report
