#include "cli/commands.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <stdexcept>

#include "cli/scores_text.h"

namespace leeward::cli {
namespace {

using io::Observer;

void refuse_terminal(const Path& output) {
    if (io::is_standard_stream(output) && isatty(STDOUT_FILENO) != 0) {
        throw std::invalid_argument(
            "this is not written to a terminal; give -o FILE, or redirect the output");
    }
}

template <class Report>
std::string as_text(const Report& report, bool json) {
    return json ? scores_as_json(report) : scores_as_table(report);
}

Outcome run(const Exit& exit, const Observer& /*observer*/) { return {exit.text}; }

Outcome run(const Clean& clean, const Observer& observer) {
    const bool piped = clean.job.paths.fills_standard_output();
    if (piped && clean.json) {
        throw std::invalid_argument("--json needs standard output, so give the sound a file");
    }
    if (piped) {
        refuse_terminal("-");
    }
    const jobs::CleanReport report = jobs::clean(clean.job, observer);
    return {piped ? "" : as_text(report, clean.json), report.tally};
}

Outcome run(const jobs::LearnJob& job, const Observer& observer) {
    jobs::learn(job, observer);
    return {};
}

Outcome run(const Detect& detect, const Observer& observer) {
    const jobs::DetectionReport report = jobs::detect(detect.job, observer);
    return {as_text(report, detect.json), {.done = report.files.size(), .failed = report.failed}};
}

Outcome run(const Mix& mix, const Observer& observer) {
    refuse_terminal(mix.paths.output);
    return {.tally = jobs::mix(mix.paths, mix.options, observer)};
}

Outcome run(const Compare& compare, const Observer& observer) {
    const jobs::ComparisonReport report = jobs::compare(compare.clean, compare.processed, observer);
    return {as_text(report, compare.json), {.done = report.files.size(), .failed = report.failed}};
}

Outcome run(const jobs::TrainJob& job, const Observer& observer) {
    refuse_terminal(job.output);
    return {.tally = jobs::train(job, observer)};
}

Outcome run(const jobs::RecognizeJob& job, const Observer& observer) {
    return {.tally = jobs::recognize(job, observer)};
}

Outcome run(const jobs::AlignJob& job, const Observer& observer) {
    return {.tally = jobs::align(job, observer)};
}

Outcome run(const jobs::RoverJob& job, const Observer& observer) {
    jobs::vote(job, observer);
    return {};
}

Outcome run(const Score& score, const Observer& observer) {
    return {as_text(jobs::score(score.job, observer), score.json)};
}

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
    if (threads == 0) {
        return work();
    }
    std::optional<tbb::global_control> more_than_the_cores;
    if (threads > tbb::info::default_concurrency()) {
        more_than_the_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
    tbb::task_arena(threads).execute(work);
}

Outcome execute(const Call& call, const Observer& observer) {
    Outcome outcome;
    with_threads(call.threads, [&] {
        outcome =
            std::visit([&](const auto& command) { return run(command, observer); }, call.command);
    });
    return outcome;
}

}  // namespace leeward::cli
