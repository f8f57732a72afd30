#pragma once

// The part of oneTBB that Leeward uses, on plain threads. ThreadSanitizer cannot see the ordering
// inside a oneTBB that was built without it, and would take every hand-over for a race.

#include <algorithm>
#include <deque>
#include <future>
#include <mutex>
#include <vector>

namespace tbb {

constexpr int kThreads = 3;

class task_group {
public:
    template <class Work>
    void run(Work work) {
        tasks_.push_back(std::async(std::launch::async, std::move(work)));
    }
    void wait() {
        std::vector<std::future<void>> tasks = std::move(tasks_);
        tasks_.clear();
        std::ranges::for_each(tasks, &std::future<void>::get);
    }
    void cancel() {}

private:
    std::vector<std::future<void>> tasks_;
};

template <class... Works>
void parallel_invoke(Works... works) {
    task_group group;
    (group.run(works), ...);
    group.wait();
}

/// By turns, and not from a shared counter, so that every thread gets work and none waits for
/// another.
template <class Index, class Work>
void parallel_for(Index first, Index end, const Work& work) {
    task_group group;
    for (Index own = first; own < std::min<Index>(end, first + kThreads); ++own) {
        group.run([&work, own, end] {
            for (Index i = own; i < end; i += kThreads) {
                work(i);
            }
        });
    }
    group.wait();
}

template <class Items, class Work>
void parallel_for_each(Items& items, const Work& work) {
    parallel_for(std::size_t{0}, items.size(), [&](std::size_t i) { work(items[i]); });
}

template <class T>
class concurrent_queue {
public:
    void push(T item) {
        const std::scoped_lock lock(mutex_);
        items_.push_back(std::move(item));
    }
    bool try_pop(T& item) {
        const std::scoped_lock lock(mutex_);
        if (items_.empty()) {
            return false;
        }
        item = std::move(items_.front());
        items_.pop_front();
        return true;
    }

private:
    std::mutex mutex_;
    std::deque<T> items_;
};

struct task_arena {
    explicit task_arena(int /*threads*/) {}
    template <class Work>
    auto execute(const Work& work) {
        return work();
    }
};

struct global_control {
    enum parameter { max_allowed_parallelism };
    global_control(parameter /*name*/, std::size_t /*value*/) {}
};

namespace this_task_arena {
inline int max_concurrency() { return kThreads; }
template <class Work>
void isolate(const Work& work) {
    work();
}
}  // namespace this_task_arena

namespace info {
inline int default_concurrency() { return kThreads; }
}  // namespace info

}  // namespace tbb
