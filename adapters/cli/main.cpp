#include <fmt/format.h>

#include <stdexcept>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "adapters/cli/commands.h"
#include "adapters/cli/terminal.h"

namespace leeward::cli {
namespace {

int run_call(const Call& call, Terminal& terminal) {
    if (const auto* exit = std::get_if<Exit>(&call.job); exit != nullptr && exit->status != 0) {
        fmt::print(stderr, "{}", exit->text);
        return exit->status;
    }
    const auto [output, tally] = execute(call, terminal.observer());
    terminal.clear_progress();
    fmt::print("{}", output);
    if (std::fflush(stdout) != 0) {
        throw std::runtime_error("standard output cannot be written");
    }
    if (tally.kept > 0) {
        terminal.say(fmt::format(
            "{} outputs were there already and are kept; --force makes them again", tally.kept));
    }
    if (tally.failed > 0) {
        terminal.say(fmt::format("{} done, {} failed", tally.done, tally.failed));
    }
    return tally.failed > 0 ? kJobFailed : 0;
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
    } catch (const io::Interrupted&) {
        terminal.say("stopped; nothing unfinished was kept");
    }
    cli::Terminal::obey_signal();
    return status;
}
