#pragma once

#include <variant>

#include "jobs/commands.h"

namespace leeward::cli {

constexpr int kJobFailed = 1;
constexpr int kWrongCall = 2;

/// Nothing is to be done but print the help, or an error.
struct Exit {
    int status = 0;
    std::string text;
};

struct Call {
    std::variant<Exit, jobs::CleanJob, jobs::LearnJob, jobs::DetectJob, jobs::MixJob,
                 jobs::CompareJob, jobs::TrainJob, jobs::RecognizeJob, jobs::AlignJob,
                 jobs::RoverJob, jobs::ScoreJob>
        job;
    int threads = 0;  ///< 0 for all.
    bool json = false;
};

/// A value that an option does not take is a std::invalid_argument.
Call parse_arguments(int argc, const char* const* argv);

}  // namespace leeward::cli
