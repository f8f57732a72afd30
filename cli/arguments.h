#pragma once

#include <variant>

#include "jobs/clean.h"
#include "jobs/detect.h"
#include "jobs/dictionaries.h"
#include "jobs/hypotheses.h"
#include "jobs/mix.h"
#include "jobs/recognize.h"
#include "jobs/train.h"

namespace leeward::cli {

constexpr int kJobFailed = 1;
constexpr int kWrongCall = 2;

struct Clean {
    jobs::CleanJob job;
    bool json = false;
};

struct Mix {
    jobs::RewritePaths paths;
    jobs::MixOptions options;
};

struct Compare {
    Path clean;
    Path processed;
    bool json = false;
};

struct Score {
    jobs::ScoreJob job;
    bool json = false;
};

struct Detect {
    jobs::DetectJob job;
    bool json = false;
};

/// Nothing is to be done but print the help, or an error.
struct Exit {
    int status = 0;
    std::string text;
};

struct Call {
    std::variant<Exit, Clean, jobs::LearnJob, Detect, Mix, Compare, jobs::TrainJob,
                 jobs::RecognizeJob, jobs::AlignJob, jobs::RoverJob, Score>
        command;
    int threads = 0;  ///< 0 for all.
};

Call parse_arguments(int argc, const char* const* argv);

}  // namespace leeward::cli
