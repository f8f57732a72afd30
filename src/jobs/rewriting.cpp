#include "jobs/rewriting.h"

#include <optional>

#include "io/folder.h"
#include "io/whole_file.h"
#include "media/media_files.h"
#include "media/no_audio.h"
#include "media/resemblance.h"

namespace leeward::jobs {

Tally tally_of(const std::vector<FileResult>& results) {
    Tally tally;
    for (const FileResult& result : results) {
        if (result.action == Action::kFailed) {
            ++tally.failed;
        } else if (result.action == Action::kKept) {
            ++tally.kept;
        } else if (result.action != Action::kCopiedOther) {
            ++tally.done;
        }
    }
    return tally;
}

Rewriting::Rewriting(const RewritePaths& paths, const std::vector<Path>& also_read,
                     const Path& pages)
    : alone_(paths.is_one_file()),
      routes_(find_routes(paths, pages)),
      plan_(also_read, paths.replace) {
    for (const Path& input : paths.inputs) {
        plan_.add_input(input);
    }
    for (const Route& folder : routes_.folders) {
        plan_.check(folder.output);
        plan_.check(folder.removed);
    }
    for (const Route& route : routes_.files) {
        plan_.add_input(route.input);
        for (const Path& output : {route.output, route.removed, route.page}) {
            plan_.add_output(output);
        }
    }
    paths.part.keep_in(routes_.files);
}

bool Rewriting::resumes(const Route& route, const Path& output) const {
    if (alone_ || plan_.replaces() || !std::filesystem::exists(output)) {
        return false;
    }
    plan_.check(output);
    // A recorder without a clock gives every file one date.
    if (!io::has_date_of(route.input, output) ||
        (output == route.output && !media::may_come_from(route.input, output))) {
        throw io::FileError(output, "exists already, and was not made from " +
                                        route.input.string() +
                                        " as it is now; move it, or use --force to replace it");
    }
    return true;
}

Action Rewriting::write(std::size_t number, const Work& work, const io::Observer& observer) const {
    const Route& route = routes_.files[number];
    if (!alone_ && !io::is_sized_file(route.input)) {
        io::File::to_read(route.input);  // which says why
    }
    const bool is_recording = !route.listed || media::is_media(route.input);
    if (resumes(route, route.output)) {
        return is_recording ? Action::kKept : Action::kCopiedOther;
    }
    io::PendingFile output(plan_, route.output, route.input);
    const auto copy = [&](Action action) {
        io::copy_whole(route.input, output, observer);
        output.commit();
        return action;
    };
    if (!is_recording) {
        return copy(Action::kCopiedOther);
    }
    std::optional<io::PendingFile> removed;
    if (!route.removed.empty()) {
        // Even one that is kept is made, since the output must fit it.
        removed.emplace(plan_, resumes(route, route.removed) ? "/dev/null" : route.removed,
                        route.input);
    }
    try {
        const media::Written written =
            work(number, {route.input, output, removed ? &*removed : nullptr}, observer);
        if (removed) {  // first, since the output is the sign that all is done
            removed->commit();
        }
        output.commit();
        return written == media::Written::kCopy ? Action::kCopiedUnchanged : Action::kRewritten;
    } catch (const media::NoAudio&) {
        if (alone_) {
            throw;
        }
        return copy(Action::kCopiedMute);
    }
}

std::vector<FileResult> Rewriting::run(const Work& work, const io::Observer& observer) const {
    std::vector<std::pair<Path, Path>> new_folders;  // and the folder that each is like
    for (const Route& folder : routes_.folders) {
        for (const Path& made : {folder.output, folder.removed, folder.page}) {
            try {
                if (!made.empty() && io::make_folder(made, folder.input)) {
                    new_folders.emplace_back(made, folder.input);
                }
            } catch (const io::FileError& error) {
                if (!folder.listed) {
                    throw;
                }
                observer.warn(error.what());  // each of its files fails in turn
            }
        }
    }
    std::vector<FileResult> results;
    std::vector<Path> inputs;
    for (const Route& route : routes_.files) {
        results.push_back({route.input, route.output});
        inputs.push_back(route.input);
    }
    const auto write_one = [&](std::size_t i, const io::Observer& shared) {
        const auto note = [&](const std::string& message) {
            results[i].notes.push_back(message);
            shared.warn(message);
        };
        results[i].action = write(i, work, {shared.progress, note});
    };
    const std::vector<std::string> failures =
        for_each_item(inputs, alone_ ? OnFailure::kThrow : OnFailure::kWarn, write_one, observer);
    for (std::size_t i = 0; i < results.size(); ++i) {
        results[i].error = failures[i];
    }
    for (const auto& [made, like] : new_folders) {  // last, since writing in a folder dates it
        std::error_code undated;
        if (const auto date = std::filesystem::last_write_time(like, undated); !undated) {
            std::filesystem::last_write_time(made, date, undated);
        }
    }
    return results;
}

}  // namespace leeward::jobs
