#include "adapters/cli/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <utility>

namespace leeward::cli {
namespace {

std::atomic<int> received_signal = 0;

}  // namespace

Terminal::Terminal() : interactive_(isatty(STDERR_FILENO) != 0) {
    struct sigaction action {};
    action.sa_handler = [](int number) { received_signal = number; };
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        if (std::signal(number, SIG_IGN) != SIG_IGN) {  // nohup has asked to ignore it
            sigaction(number, &action, nullptr);
        }
    }
    std::signal(SIGXFSZ, SIG_IGN);  // a size limit then fails the write, as a full disk does
}

Terminal::~Terminal() { clear_progress(); }

io::Observer Terminal::observer() {
    return {.progress = [this](double fraction) { show_progress(fraction); },
            .warn = [this](const std::string& message) { say(message); }};
}

void Terminal::say(const std::string& message) {
    clear_progress();
    fmt::print(stderr, "leeward: {}\n", message);
}

void Terminal::obey_signal() {
    if (received_signal != 0) {
        std::raise(received_signal);
    }
}

void Terminal::show_progress(double fraction) {
    if (received_signal != 0) {
        throw io::Interrupted();
    }
    using std::chrono::steady_clock;
    if (interactive_ && steady_clock::now() - last_shown_ > std::chrono::milliseconds(200)) {
        last_shown_ = steady_clock::now();
        progress_shown_ = true;
        fmt::print(stderr, "\r\033[K{}",
                   fraction > 0 ? fmt::format("{:.0f}%", 100 * fraction) : "working");
    }
}

void Terminal::clear_progress() {
    if (std::exchange(progress_shown_, false)) {
        std::fputs("\r\033[K", stderr);
    }
}

}  // namespace leeward::cli
