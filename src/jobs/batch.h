#pragma once

#include <functional>

#include "media/rewrite.h"

namespace leeward::jobs {

using media::Path;

/// Thrown by an observer's `progress` to stop a whole job. It is no std::exception, so that nothing
/// takes it for the failure of one file.
struct Interrupted {};

struct Tally {
    std::size_t done = 0;
    std::size_t kept = 0;  ///< Outputs that were there already.
    std::size_t failed = 0;
};

/// Calls `work` with each file's number, in parallel. A failure goes to `observer.warn`, under the
/// file's name, and the rest go on. Returns how many failed.
std::size_t for_each_file(const std::vector<Path>& files,
                          const std::function<void(std::size_t, const media::Observer&)>& work,
                          const media::Observer& observer);

/// Rewrites one file. `name` is its path within the folder, or empty if it came alone.
using FileJob = std::function<void(const media::RewritePaths& paths, const Path& name,
                                   const media::Observer& observer)>;

/// Runs a job on a file, or on each media file of a folder, in parallel. A folder's other files are
/// copied. In a folder, a failure goes to `observer.warn` and the rest go on, and an output that
/// exists is kept unless `replace` is set, so that a job can be resumed.
Tally run_on_file_or_folder(const media::RewritePaths& paths, const FileJob& job,
                            const media::Observer& observer);

}  // namespace leeward::jobs
