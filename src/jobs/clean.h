#pragma once

#include "jobs/batch.h"
#include "wind/controls.h"
#include "wind/methods.h"

namespace leeward::jobs {

struct CleanJob {
    media::RewritePaths paths;
    MethodOptions method;
    Path dictionary;
    Path oracle;
    Path report;
    bool for_asr = false;
    float strength = kControls[kStrength].usual;
    std::optional<float> limit_db;  ///< By default none, or kAsrLimitDb `for_asr`.

    float depth() const {
        return removal_depth(strength,
                             limit_db.value_or(for_asr ? kAsrLimitDb : kControls[kLimit].usual));
    }
};

/// NAME.clean.EXT beside a file, NAME.clean beside a folder, and a pipe for a pipe.
Path default_clean_output(const Path& input);

std::shared_ptr<const Method> method_for(const CleanJob& job);

Tally clean(const CleanJob& job, const media::Observer& observer);

}  // namespace leeward::jobs
