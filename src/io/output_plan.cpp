#include "io/output_plan.h"

#include <sys/stat.h>
#include <unistd.h>

#include <optional>

namespace leeward::io {
namespace {

/// Of a file or folder. `stream` is the descriptor that `-` stands for.
std::optional<std::pair<std::uint64_t, std::uint64_t>> identity(const Path& path, int stream) {
    struct stat status {};
    if ((is_standard_stream(path) ? fstat(stream, &status) : stat(path.c_str(), &status)) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) {
        return std::nullopt;
    }
    return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

OutputPlan::OutputPlan(const std::vector<Path>& inputs, bool replace) : replace_(replace) {
    for (const Path& input : inputs) {
        add_input(input);
    }
}

void OutputPlan::add_input(const Path& input) {
    if (const auto found = identity(input, STDIN_FILENO)) {
        inputs_.insert(*found);
    }
}

void OutputPlan::add_output(const Path& output) {
    if (!output.empty() && !outputs_.insert(resolved(output)).second) {
        throw FileError(output, "is named for two outputs");
    }
}

void OutputPlan::check(const Path& output) const {
    if (const auto found = identity(output, STDOUT_FILENO); found && inputs_.contains(*found)) {
        throw FileError(output, "is an input, which is never overwritten; choose another name");
    }
}

}  // namespace leeward::io
