#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/observer.h"
#include "io/path.h"

namespace leeward::jobs {

struct Tally {
    std::size_t done = 0;
    std::size_t kept = 0;  ///< Outputs that were there already.
    std::size_t failed = 0;
};

enum class OnFailure {
    kThrow,  ///< For an item that is the whole job.
    kWarn,   ///< The message goes to `observer.warn`, and the rest go on.
};

/// Calls `work` with each item's number, in parallel, and with an observer that threads can share.
/// `files` has the name under which each item fails. An io::JobError or a wrong call stops them
/// all. Returns each item's failure, which is empty if it had none.
std::vector<std::string> for_each_item(
    const std::vector<Path>& files, OnFailure on_failure,
    const std::function<void(std::size_t, const io::Observer&)>& work,
    const io::Observer& observer);

}  // namespace leeward::jobs
