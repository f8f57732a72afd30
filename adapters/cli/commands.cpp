#include "adapters/cli/commands.h"

#include <unistd.h>

#include <stdexcept>

#include "adapters/cli/tables.h"
#include "jobs/figures.h"
#include "offline/threads.h"

namespace leeward::cli {
namespace {

void refuse_terminal(const Path& output) {
    if (io::is_standard_stream(output) && isatty(STDOUT_FILENO) != 0) {
        throw std::invalid_argument(
            "this is not written to a terminal; give -o FILE, or redirect the output");
    }
}

struct Runner {
    bool json;
    const io::Observer& observer;

    template <class Report>
    std::string as_text(const Report& report) const {
        constexpr auto kLeniently = jobs::Figures::error_handler_t::replace;
        return json ? jobs::figures_of(report).dump(2, ' ', false, kLeniently) + '\n'
                    : table_of(report);
    }

    template <class Report>
    Outcome on_files(const Report& report) const {
        return {as_text(report), {.done = report.files.size(), .failed = report.failed}};
    }

    Outcome operator()(const Exit& exit) const { return {exit.text}; }

    Outcome operator()(const jobs::CleanJob& job) const {
        const bool piped = job.paths.fills_standard_output();
        if (piped && json) {
            throw std::invalid_argument("--json needs standard output, so give the sound a file");
        }
        if (piped) {
            refuse_terminal("-");
        }
        const jobs::CleanReport report = jobs::clean(job, observer);
        return {piped ? "" : as_text(report), report.tally};
    }

    Outcome operator()(const jobs::LearnJob& job) const {
        jobs::learn(job, observer);
        return {};
    }

    Outcome operator()(const jobs::DetectJob& job) const {
        return on_files(jobs::detect(job, observer));
    }

    Outcome operator()(const jobs::MixJob& job) const {
        refuse_terminal(job.paths.output);
        return {.tally = jobs::mix(job.paths, job.options, observer)};
    }

    Outcome operator()(const jobs::CompareJob& job) const {
        return on_files(jobs::compare(job.clean, job.processed, observer));
    }

    Outcome operator()(const jobs::TrainJob& job) const {
        refuse_terminal(job.output);
        return {.tally = jobs::train(job, observer)};
    }

    Outcome operator()(const jobs::RecognizeJob& job) const {
        return {.tally = jobs::recognize(job, observer)};
    }

    Outcome operator()(const jobs::AlignJob& job) const {
        return {.tally = jobs::align(job, observer)};
    }

    Outcome operator()(const jobs::RoverJob& job) const {
        jobs::vote(job, observer);
        return {};
    }

    Outcome operator()(const jobs::ScoreJob& job) const {
        return {as_text(jobs::score(job, observer))};
    }
};

}  // namespace

Outcome execute(const Call& call, const io::Observer& observer) {
    Outcome outcome;
    with_threads(call.threads, [&] {
        outcome = std::visit(Runner{call.json, observer}, call.job);
    });
    return outcome;
}

}  // namespace leeward::cli
