#pragma once

// Each job's results by name, for `--json` and for Python.

#include <nlohmann/json.hpp>

#include "jobs/clean.h"
#include "jobs/compare.h"
#include "jobs/detect.h"
#include "transcript/scoring.h"

namespace leeward::jobs {

using Figures = nlohmann::ordered_json;

Figures figures_of(const CleanReport& report);
Figures figures_of(const ComparisonReport& report);
Figures figures_of(const ScoreReport& report);
Figures figures_of(const DetectionReport& report);

}  // namespace leeward::jobs
