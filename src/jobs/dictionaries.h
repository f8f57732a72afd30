#pragma once

#include <limits>
#include <vector>

#include "dsp/interval.h"
#include "io/observer.h"
#include "media/sound.h"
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

/// Of the job's recordings; or of `samples`, which then stand for its one recording.
nnsc::Dictionary learned(const LearnJob& job, const io::Observer& observer,
                         const std::optional<media::Samples>& samples = {});

void learn(const LearnJob& job, const io::Observer& observer);

nnsc::Dictionary load_dictionary(const Path& path);

}  // namespace leeward::jobs
