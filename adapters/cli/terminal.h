#pragma once

#include <chrono>
#include <string>

#include "io/observer.h"

namespace leeward::cli {

/// Messages and progress on standard error, and Ctrl-C.
class Terminal {
public:
    /// From now on, a signal to stop makes the observer throw io::Interrupted. A second one
    /// kills.
    Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;
    ~Terminal();

    io::Observer observer();
    void say(const std::string& message);
    void clear_progress();

    /// Ends the process by the signal that came, if one did.
    static void obey_signal();

private:
    void show_progress(double fraction);

    bool interactive_;
    bool progress_shown_ = false;
    std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
};

}  // namespace leeward::cli
