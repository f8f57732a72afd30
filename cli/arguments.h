#pragma once

#include <variant>

#include "jobs/clean.h"
#include "jobs/dictionaries.h"
#include "jobs/hypotheses.h"
#include "jobs/mix.h"
#include "jobs/recognize.h"
#include "jobs/train.h"

namespace leeward::cli {

constexpr int kJobFailed = 1;
constexpr int kWrongCall = 2;

struct Mix {
    media::RewritePaths paths;
    jobs::MixOptions options;
};

struct Compare {
    media::Path clean;
    media::Path processed;
    bool json = false;
};

struct Score {
    jobs::ScoreJob job;
    bool json = false;
};

/// Help or an error has been printed, and nothing is left to do.
struct Exit {
    int status = 0;
};

struct Call {
    std::variant<Exit, jobs::CleanJob, jobs::LearnJob, Mix, Compare, jobs::TrainJob,
                 jobs::RecognizeJob, jobs::AlignJob, jobs::RoverJob, Score>
        command;
    int threads = 0;  ///< 0 for all.
};

Call parse_arguments(int argc, const char* const* argv);

}  // namespace leeward::cli
