#pragma once

// The part of oneTBB that cleaning uses, on the caller's thread. WebAssembly has threads only on a
// server that sends special headers.

namespace tbb {

struct task_group {
    template <class Work>
    void run(const Work& work) {
        work();
    }
    void wait() {}
    void cancel() {}
};

namespace this_task_arena {
inline int max_concurrency() { return 1; }
}  // namespace this_task_arena

}  // namespace tbb
