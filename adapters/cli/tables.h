#pragma once

#include <string>

#include "jobs/clean.h"
#include "jobs/compare.h"
#include "jobs/detect.h"
#include "transcript/scoring.h"

namespace leeward::cli {

std::string table_of(const jobs::CleanReport& report);
std::string table_of(const jobs::ComparisonReport& report);
std::string table_of(const ScoreReport& report);
std::string table_of(const jobs::DetectionReport& report);

}  // namespace leeward::cli
