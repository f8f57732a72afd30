#pragma once

#include "cli/arguments.h"

namespace leeward::cli {

struct Outcome {
    std::string output;  ///< Figures, for standard output.
    jobs::Tally tally;
};

/// Runs `work` with that many threads to draw on; 0 for all.
void with_threads(int threads, const std::function<void()>& work);

/// For any command but Exit. A wrong call throws std::invalid_argument.
Outcome execute(const Call& call, const io::Observer& observer);

}  // namespace leeward::cli
