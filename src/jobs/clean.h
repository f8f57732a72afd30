#pragma once

#include <memory>

#include "jobs/batch.h"
#include "wind/method.h"

namespace leeward::jobs {

/// NAME.clean.EXT beside a file, NAME.clean beside a folder, and a pipe for a pipe.
Path default_clean_output(const Path& input);

Tally clean(const media::RewritePaths& paths, const std::shared_ptr<const Method>& method,
            float limit_db, const media::Observer& observer);

}  // namespace leeward::jobs
