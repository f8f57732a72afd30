#pragma once

#include <string>

#include "jobs/compare.h"

namespace leeward::cli {

std::string scores_as_table(const jobs::ComparisonReport& report);
std::string scores_as_json(const jobs::ComparisonReport& report);

}  // namespace leeward::cli
