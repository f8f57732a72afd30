#pragma once

#include "jobs/batch.h"
#include "wind/methods.h"

namespace leeward::jobs {

struct CleanJob {
    media::RewritePaths paths;
    MethodOptions method;
    Path dictionary;
    Path oracle;
    bool for_asr = false;
    std::optional<float> limit_db;  ///< By default none, or kAsrLimitDb `for_asr`.
};

/// NAME.clean.EXT beside a file, NAME.clean beside a folder, and a pipe for a pipe.
Path default_clean_output(const Path& input);

Tally clean(const CleanJob& job, const media::Observer& observer);

}  // namespace leeward::jobs
