#include "jobs/batch.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>

#include "media/folder.h"
#include "media/pending_file.h"

namespace leeward::jobs {
namespace {

namespace fs = std::filesystem;
using media::FileError;

Path resolved(const Path& path) { return fs::weakly_canonical(fs::absolute(path)); }

class FolderRun {
public:
    FolderRun(const media::RewritePaths& folders, const FileJob& job,
              const media::Observer& observer)
        : folders_(folders), job_(job), observer_(observer) {
        std::vector<Path> outputs{folders.output};
        if (!folders.removed.empty()) {
            outputs.push_back(folders.removed);
        }
        for (const Path& output : outputs) {
            if (media::is_standard_stream(output) ||
                (fs::exists(output) && !fs::is_directory(output))) {
                throw FileError(output, "must be a folder, since the input is one");
            }
            if (fs::exists(output) && fs::equivalent(folders.input, output)) {
                throw FileError(output,
                                "is the input, which is never overwritten; choose another name");
            }
        }
        names_ = media::list_files(folders.input, outputs);
        if (std::ranges::none_of(
                names_, [&](const Path& name) { return media::is_media(folders.input / name); })) {
            throw FileError(folders.input, "holds no audio or video");
        }
        for (const Path& name : names_) {
            inputs_.insert(resolved(folders.input / name));
        }
        folders.part.keep_in(names_);
    }

    Tally run() {
        std::vector<Path> files;
        std::ranges::transform(names_, std::back_inserter(files),
                               [&](const Path& name) { return folders_.input / name; });
        tally_.failed = for_each_file(
            files,
            [&](std::size_t i, const media::Observer& observer) { write(names_[i], observer); },
            observer_);
        return tally_;
    }

private:
    void write(const Path& name, const media::Observer& observer) {
        const bool is_media = media::is_media(folders_.input / name);
        const bool with_removed = is_media && !folders_.removed.empty();
        media::RewritePaths paths{folders_.input / name, prepare(folders_.output / name),
                                  with_removed ? prepare(folders_.removed / name) : Path(),
                                  folders_.replace};
        if (!folders_.replace && fs::exists(paths.output)) {
            if (is_media) {
                count(&Tally::kept);
            }
        } else if (is_media) {
            if (with_removed && !folders_.replace && fs::exists(paths.removed)) {
                paths.removed = "/dev/null";  // it is kept, and the output must still fit it
            }
            job_(paths, name, observer);
            count(&Tally::done);
        } else {
            media::PendingFile copy(paths.output, paths.replace);
            fs::copy_file(paths.input, copy.scratch(), fs::copy_options::overwrite_existing);
            copy.commit();
        }
    }

    Path prepare(const Path& output) const {
        if (inputs_.contains(resolved(output))) {
            throw FileError(output, "is an input, which is never overwritten");
        }
        fs::create_directories(output.parent_path());
        return output;
    }

    void count(std::size_t Tally::*kind) {
        const std::scoped_lock lock(mutex_);
        ++(tally_.*kind);
    }

    const media::RewritePaths& folders_;
    const FileJob& job_;
    const media::Observer& observer_;
    std::vector<Path> names_;
    std::set<Path> inputs_;
    std::mutex mutex_;
    Tally tally_;
};

}  // namespace

std::size_t for_each_file(const std::vector<Path>& files,
                          const std::function<void(std::size_t, const media::Observer&)>& work,
                          const media::Observer& observer) {
    std::mutex mutex;
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> finished = 0;
    std::atomic<std::size_t> failed = 0;
    const media::Observer shared{
        [&](double /*fraction*/) {
            const std::scoped_lock lock(mutex);
            observer.progress(static_cast<double>(finished) / static_cast<double>(files.size()));
        },
        [&](const std::string& message) {
            const std::scoped_lock lock(mutex);
            observer.warn(message);
        }};
    // One file for each thread. Isolation keeps a thread that waits for its own file's blocks from
    // starting another file meanwhile.
    tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int /*worker*/) {
        for (std::size_t i = next++; i < files.size(); i = next++) {
            try {
                tbb::this_task_arena::isolate(
                    [&] { media::naming_failures(files[i], [&] { work(i, shared); }); });
            } catch (const FileError& error) {
                shared.warn(error.what());
                ++failed;
            }
            ++finished;
            shared.progress(0);
        }
    });
    return failed;
}

Tally run_on_file_or_folder(const media::RewritePaths& paths, const FileJob& job,
                            const media::Observer& observer) {
    if (!paths.removed.empty() && resolved(paths.removed / "") == resolved(paths.output / "")) {
        throw FileError(paths.removed, "is named for both outputs");
    }
    if (media::is_folder(paths.input)) {
        return FolderRun(paths, job, observer).run();
    }
    if (paths.part.count > 1) {
        throw std::invalid_argument("only a folder has parts");
    }
    job(paths, {}, observer);
    return {.done = 1};
}

}  // namespace leeward::jobs
