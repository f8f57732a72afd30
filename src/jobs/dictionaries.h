#pragma once

#include <limits>
#include <vector>

#include "io/observer.h"
#include "io/path.h"
#include "nnsc/learner.h"

namespace leeward::jobs {

struct LearnJob {
    std::vector<Path> recordings;  ///< Files or folders.
    Path output;
    bool replace = false;
    double start_seconds = 0;  ///< The span that is used, in each file.
    double end_seconds = std::numeric_limits<double>::infinity();
    nnsc::LearningOptions options;
    nnsc::StoppingRule stop;
    std::uint64_t seed = 0;
};

void learn(const LearnJob& job, const io::Observer& observer);

nnsc::Dictionary load_dictionary(const Path& path);

}  // namespace leeward::jobs
