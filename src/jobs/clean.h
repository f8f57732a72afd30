#pragma once

#include "jobs/batch.h"
#include "jobs/cleaners.h"

namespace leeward::jobs {

struct CleanJob {
    media::RewritePaths paths;
    CleaningOptions cleaning;
    Path report;
};

/// NAME.clean.EXT beside a file, NAME.clean beside a folder, and a pipe for a pipe.
Path default_clean_output(const Path& input);

Tally clean(const CleanJob& job, const media::Observer& observer);

}  // namespace leeward::jobs
