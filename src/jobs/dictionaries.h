#pragma once

#include <limits>
#include <vector>

#include "dsp/interval.h"
#include "io/observer.h"
#include "jobs/sounds.h"
#include "nnsc/learner.h"

namespace leeward::jobs {

struct LearnJob {
    std::vector<Path> recordings;  ///< Files or folders.
    Path output;
    bool replace = false;
    Interval span{0, std::numeric_limits<double>::infinity()};  ///< What is used of each file.
    nnsc::LearningOptions options;
    nnsc::StoppingRule stop;
    std::uint64_t seed = 0;
};

/// With these in place of the job's recordings.
nnsc::Dictionary learned(const LearnJob& job, const std::vector<media::Sound>& sounds,
                         const io::Observer& observer);

void learn(const LearnJob& job, const io::Observer& observer);

nnsc::Dictionary load_dictionary(const Path& path);

}  // namespace leeward::jobs
