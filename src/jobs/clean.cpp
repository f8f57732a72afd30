#include "jobs/clean.h"

#include <utility>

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

Tally clean(const media::RewritePaths& paths, const std::shared_ptr<const Method>& method,
            float limit_db, const media::Observer& observer) {
    const auto make_cleaner = [&](const media::TrackInfo& track, AudioProcessor::Sink sink) {
        return std::make_unique<Cleaner>(method, track.format, limit_db, std::move(sink));
    };
    const auto clean_file = [&](const media::RewritePaths& file, const Path& /*name*/,
                                const media::Observer& watcher) {
        media::rewrite_audio(file, make_cleaner, watcher);
    };
    return run_on_file_or_folder(paths, clean_file, observer);
}

}  // namespace leeward::jobs
