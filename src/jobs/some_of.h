#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace leeward::jobs {

/// For a message: the first few, and how many more.
inline std::string some_of(const std::vector<std::string>& names, std::size_t most = 10) {
    const std::span shown(names.data(), std::min(names.size(), most));
    return fmt::format("{}{}", fmt::join(shown, " "),
                       names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

}  // namespace leeward::jobs
