#pragma once

// The one table of options for each command.

#include "jobs/align.h"
#include "jobs/clean.h"
#include "jobs/compare.h"
#include "jobs/detect.h"
#include "jobs/dictionaries.h"
#include "jobs/hypotheses.h"
#include "jobs/mix.h"
#include "jobs/option.h"
#include "jobs/recognize.h"
#include "jobs/train.h"

namespace leeward::jobs {

OptionTable options_of(CleanJob& job);
OptionTable options_of(LearnJob& job);
OptionTable options_of(DetectJob& job);
OptionTable options_of(MixJob& job);
OptionTable options_of(CompareJob& job);
OptionTable options_of(TrainJob& job);
OptionTable options_of(RecognizeJob& job);
OptionTable options_of(AlignJob& job);
OptionTable options_of(RoverJob& job);
OptionTable options_of(ScoreJob& job);

// The rows that several tables have.
constexpr const char* kTranscriptHelp =
    "CTM, or by its extension .trn or .txt. Default: standard output";
Option& add_output(OptionTable& table, Path& output, bool& replace, std::string help);
void add_seed(OptionTable& table, std::uint64_t& seed);
void add_part(OptionTable& table, io::Part& part);
void add_hearing(OptionTable& table, HearingJob& job, std::string input, std::string help);
/// Every command has it. `threads` stays 0 for all.
void add_threads(OptionTable& table, int& threads);

}  // namespace leeward::jobs
