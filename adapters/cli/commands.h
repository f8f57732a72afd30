#pragma once

#include "adapters/cli/arguments.h"

namespace leeward::cli {

struct Outcome {
    std::string output;  ///< Figures, for standard output.
    jobs::Tally tally;
};

/// A wrong call throws std::invalid_argument.
Outcome execute(const Call& call, const io::Observer& observer);

}  // namespace leeward::cli
