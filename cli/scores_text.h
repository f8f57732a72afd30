#pragma once

#include <string>

#include "jobs/clean.h"
#include "jobs/compare.h"
#include "jobs/detect.h"
#include "transcript/scoring.h"

namespace leeward::cli {

std::string scores_as_table(const jobs::CleanReport& report);
std::string scores_as_json(const jobs::CleanReport& report);

std::string scores_as_table(const jobs::ComparisonReport& report);
std::string scores_as_json(const jobs::ComparisonReport& report);

std::string scores_as_table(const ScoreReport& report);
std::string scores_as_json(const ScoreReport& report);

std::string scores_as_table(const jobs::DetectionReport& report);
std::string scores_as_json(const jobs::DetectionReport& report);

}  // namespace leeward::cli
