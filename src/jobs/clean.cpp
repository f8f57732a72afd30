#include "jobs/clean.h"

#include <utility>

#include "jobs/dictionaries.h"
#include "jobs/oracle.h"
#include "media/pending_file.h"
#include "wind/cleaner.h"

namespace leeward::jobs {

Path default_clean_output(const Path& input) {
    if (media::is_standard_stream(input)) {
        return input;
    }
    if (std::filesystem::is_directory(input)) {
        return (std::filesystem::absolute(input) / "").lexically_normal().parent_path() += ".clean";
    }
    return Path(input).replace_extension(".clean" + input.extension().string());
}

Tally clean(const CleanJob& job, const media::Observer& observer) {
    MethodOptions options = job.method;
    if (!job.dictionary.empty()) {
        options.dictionary = load_dictionary(job.dictionary);
    }
    if (!job.oracle.empty()) {
        options.speech.emplace();
    }
    for (const Path& input : {job.dictionary, job.oracle}) {
        media::refuse_same_file(input, job.paths.output);
        media::refuse_same_file(input, job.paths.removed);
    }
    const std::shared_ptr<const Method> shared = make_method(options);
    const float limit_db = job.limit_db.value_or(job.for_asr ? kAsrLimitDb : kNoLimitDb);
    const auto clean_file = [&](const media::RewritePaths& file, const Path& name,
                                const media::Observer& watcher) {
        const std::shared_ptr<const Method> method =
            job.oracle.empty()
                ? shared
                : make_method({.name = options.name, .speech = read_oracle(job.oracle, name)});
        const auto make_cleaner = [&](const media::TrackInfo& track, AudioProcessor::Sink sink) {
            return std::make_unique<Cleaner>(method, track.format, limit_db, std::move(sink));
        };
        media::rewrite_audio(file, make_cleaner, watcher);
    };
    return run_on_file_or_folder(job.paths, clean_file, observer);
}

}  // namespace leeward::jobs
