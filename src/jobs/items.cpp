#include "jobs/items.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <mutex>

#include "io/file_error.h"

namespace leeward::jobs {

std::vector<std::string> for_each_item(
    const std::vector<Path>& files, OnFailure on_failure,
    const std::function<void(std::size_t, const io::Observer&)>& work,
    const io::Observer& observer) {
    std::mutex mutex;
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> finished = 0;
    const io::Observer shared{[&](double fraction) {
                                  const double share = static_cast<double>(finished) /
                                                       static_cast<double>(files.size());
                                  const std::scoped_lock lock(mutex);
                                  observer.progress(files.size() == 1 ? fraction : share);
                              },
                              [&](const std::string& message) {
                                  const std::scoped_lock lock(mutex);
                                  observer.warn(message);
                              }};
    std::vector<std::string> failures(files.size());
    // Isolation keeps a thread that waits for its own item's blocks from starting another item.
    const auto attempt = [&](std::size_t i) {
        try {
            tbb::this_task_arena::isolate(
                [&] { io::naming_failures(files[i], [&] { work(i, shared); }); });
        } catch (const io::FileError& error) {
            if (on_failure == OnFailure::kThrow) {
                throw;
            }
            shared.warn(failures[i] = error.what());
        }
        ++finished;
        shared.progress(1);
    };
    if (files.size() == 1) {
        attempt(0);
        return failures;
    }
    tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int /*worker*/) {
        try {
            for (std::size_t i = next++; i < files.size(); i = next++) {
                attempt(i);
            }
        } catch (...) {
            next = files.size();
            throw;
        }
    });
    return failures;
}

}  // namespace leeward::jobs
