#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <stdexcept>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/arguments.h"
#include "cli/scores_text.h"
#include "cli/terminal.h"
#include "jobs/clean.h"

namespace leeward::cli {
namespace {

void refuse_terminal(const media::Path& output) {
    if (media::is_standard_stream(output) && isatty(STDOUT_FILENO) != 0) {
        throw std::invalid_argument(
            "this is not written to a terminal; give -o FILE, or redirect the output");
    }
}

int conclude(const jobs::Tally& tally, Terminal& terminal) {
    if (tally.kept > 0) {
        terminal.say(fmt::format(
            "{} outputs were there already and are kept; --force makes them again", tally.kept));
    }
    if (tally.failed > 0) {
        terminal.say(fmt::format("{} done, {} failed", tally.done, tally.failed));
    }
    return tally.failed > 0 ? kJobFailed : 0;
}

int run(const Exit& exit, Terminal& /*terminal*/) { return exit.status; }

int run(jobs::CleanJob clean, Terminal& terminal) {
    if (clean.paths.output.empty()) {
        clean.paths.output = jobs::default_clean_output(clean.paths.input);
    }
    refuse_terminal(clean.paths.output);
    return conclude(jobs::clean(clean, terminal.observer()), terminal);
}

int run(const jobs::LearnJob& learn, Terminal& terminal) {
    jobs::learn(learn, terminal.observer());
    return 0;
}

int run(const Mix& mix, Terminal& terminal) {
    refuse_terminal(mix.paths.output);
    return conclude(jobs::mix(mix.paths, mix.options, terminal.observer()), terminal);
}

int run(const Compare& compare, Terminal& terminal) {
    const jobs::ComparisonReport report =
        jobs::compare(compare.clean, compare.processed, terminal.observer());
    terminal.clear_progress();
    fmt::print("{}", compare.json ? scores_as_json(report) : scores_as_table(report));
    return conclude({.done = report.files.size(), .failed = report.failed}, terminal);
}

int run(const jobs::TrainJob& job, Terminal& terminal) {
    refuse_terminal(job.output);
    return conclude(jobs::train(job, terminal.observer()), terminal);
}

int run(const jobs::RecognizeJob& job, Terminal& terminal) {
    return conclude(jobs::recognize(job, terminal.observer()), terminal);
}

int run(const jobs::AlignJob& job, Terminal& terminal) {
    return conclude(jobs::align(job, terminal.observer()), terminal);
}

int run(const jobs::RoverJob& job, Terminal& terminal) {
    jobs::vote(job, terminal.observer());
    return 0;
}

int run(const Score& score, Terminal& terminal) {
    const ScoreReport report = jobs::score(score.job, terminal.observer());
    fmt::print("{}", score.json ? scores_as_json(report) : scores_as_table(report));
    return 0;
}

int run_call(const Call& call, Terminal& terminal) {
    const int threads = call.threads > 0 ? call.threads : tbb::info::default_concurrency();
    const tbb::global_control allow(tbb::global_control::max_allowed_parallelism,
                                    static_cast<std::size_t>(threads));
    return tbb::task_arena(threads).execute([&] {
        return std::visit([&](const auto& command) { return run(command, terminal); },
                          call.command);
    });
}

}  // namespace
}  // namespace leeward::cli

int main(int argc, char** argv) {
    using namespace leeward;
#ifdef __GLIBC__
    // Each block of audio frees what the next one needs. Giving it back to the system in between
    // costs a seventh of the run.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);  // NOLINT(concurrency-mt-unsafe): no thread yet
    mallopt(M_TRIM_THRESHOLD, 64 << 20);  // NOLINT(concurrency-mt-unsafe)
#endif
    cli::Terminal terminal;
    int status = cli::kJobFailed;
    try {
        status = cli::run_call(cli::parse_arguments(argc, argv), terminal);
    } catch (const std::invalid_argument& error) {
        terminal.say(error.what());
        status = cli::kWrongCall;
    } catch (const std::exception& error) {
        terminal.say(error.what());
    } catch (const jobs::Interrupted&) {
        terminal.say("stopped; nothing unfinished was kept");
    }
    cli::Terminal::obey_signal();
    return status;
}
