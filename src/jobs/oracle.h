#pragma once

#include <vector>

#include "dsp/interval.h"
#include "io/file_error.h"

namespace leeward::jobs {

/// When there is speech, in order: from a clean recording, or from Audacity's labels in a `.txt`.
/// In a folder, the oracle for the file `name` has the same path, or that path with `.txt`.
std::vector<Interval> read_oracle(const Path& oracle, const Path& name);

}  // namespace leeward::jobs
