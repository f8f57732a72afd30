#pragma once

#include <functional>
#include <string>

namespace leeward::io {

/// Thrown by an observer's `progress` to stop a whole job. It is no std::exception, so that nothing
/// takes it for the failure of one file.
struct Interrupted {};

struct Observer {
    /// From 0 to 1. It may throw to stop the job.
    std::function<void(double fraction)> progress = [](double /*fraction*/) {};
    std::function<void(const std::string& message)> warn = [](const std::string& /*message*/) {};

    /// For a step that takes the job from one fraction to another. It refers to this observer.
    Observer step(double from, double to) const {
        return {[=, this](double fraction) { progress(from + (to - from) * fraction); }, warn};
    }
};

}  // namespace leeward::io
