#pragma once

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <functional>
#include <optional>

namespace leeward {

/// Runs `work` with that many threads to draw on; 0 for all.
inline void with_threads(int threads, const std::function<void()>& work) {
    if (threads == 0) {
        return work();
    }
    std::optional<tbb::global_control> more_than_the_cores;
    if (threads > tbb::info::default_concurrency()) {
        more_than_the_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
    tbb::task_arena(threads).execute(work);
}

}  // namespace leeward
