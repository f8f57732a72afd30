#pragma once

// The files in models/, which the build turns into these functions.

#include <string_view>

namespace leeward::models {

std::string_view net_weights();
std::string_view wind_dictionary();
std::string_view report_page();

}  // namespace leeward::models
