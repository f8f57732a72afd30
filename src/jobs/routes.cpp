#include "jobs/routes.h"

#include <algorithm>

#include "io/folder.h"
#include "media/media_files.h"

namespace leeward::jobs {
namespace {

namespace fs = std::filesystem;

/// With no `.` or slash at its end, so that it has a name of its own.
Path named_in_full(const Path& path) {
    return (fs::absolute(path) / "").lexically_normal().parent_path();
}

Path within(const Path& folder, const Path& name) {
    return folder.empty() || name.empty() ? folder : folder / name;
}

Path page_within(const Path& folder, const Path& name) {
    return folder.empty() ? folder : (folder / name) += ".html";
}

bool means_folder(const Path& path) {
    return !path.empty() && (!path.has_filename() || io::is_folder(path));
}

/// A pattern in a script may match only one file, so a folder is a fit destination for one too.
Routes route_one_file(const RewritePaths& paths, const Path& pages) {
    const Path& input = paths.inputs[0];
    const auto if_folder = [&](const Path& path) {
        return means_folder(path) && !io::is_standard_stream(input) ? path : Path();
    };
    const Route folders{.output = if_folder(paths.output),
                        .removed = if_folder(paths.removed),
                        .page = if_folder(pages)};
    const auto place = [&](const Path& folder, const Path& file) {
        return folder.empty() ? file : folder / input.filename();
    };
    const Route file{.input = input,
                     .output = paths.output.empty() ? default_output(input)
                                                    : place(folders.output, paths.output),
                     .removed = place(folders.removed, paths.removed),
                     .page = folders.page.empty() ? pages : page_within(pages, input.filename())};
    return {{file}, {folders}};
}

}  // namespace

bool RewritePaths::fills_standard_output() const {
    return io::is_standard_output(output) || io::is_standard_output(removed) ||
           (output.empty() && std::ranges::any_of(inputs, io::is_standard_stream));
}

Path default_output(const Path& input) {
    if (io::is_standard_stream(input)) {
        return input;
    }
    if (io::is_folder(input)) {
        return named_in_full(input) += ".clean";
    }
    return Path(input).replace_extension(".clean" + input.extension().string());
}

Routes find_routes(const RewritePaths& paths, const Path& pages) {
    if (paths.is_one_file()) {
        if (paths.part.count > 1) {
            throw std::invalid_argument("only a folder, or several inputs, can have parts");
        }
        return route_one_file(paths, pages);
    }
    if (paths.inputs.empty() || std::ranges::any_of(paths.inputs, io::is_standard_stream)) {
        throw std::invalid_argument("give files and folders, or one pipe alone");
    }
    std::vector<Path> destinations{paths.output, paths.removed, pages};
    std::erase(destinations, Path());
    for (const Path& folder : destinations) {
        if (io::is_standard_stream(folder) || (fs::exists(folder) && !io::is_folder(folder))) {
            throw io::FileError(folder, paths.inputs.size() > 1
                                            ? "must be a folder, since there are several inputs"
                                            : "must be a folder, since the input is one");
        }
    }
    Routes routes;
    if (paths.inputs.size() > 1) {
        routes.folders.push_back({.output = paths.output, .removed = paths.removed, .page = pages});
    }
    for (const Path& input : paths.inputs) {
        const Path top = paths.inputs.size() > 1 ? named_in_full(input).filename() : Path();
        const Path output =
            paths.output.empty() ? default_output(input) : within(paths.output, top);
        const auto add = [&](const Path& relative, bool is_folder) {
            const Path name = top.empty() ? relative : within(top, relative);
            (is_folder ? routes.folders : routes.files)
                .push_back({within(input, relative), name, within(output, relative),
                            within(paths.removed, name),
                            is_folder ? within(pages, name) : page_within(pages, name),
                            !relative.empty()});
        };
        const bool is_folder = io::is_folder(input);
        add({}, is_folder);
        if (!is_folder) {
            continue;
        }
        const io::Tree tree = io::list_tree(input, destinations);
        if (paths.inputs.size() == 1 && std::ranges::none_of(tree.files, [&](const Path& name) {
                return media::is_media(input / name);
            })) {
            throw io::FileError(input, "holds no audio or video");
        }
        std::ranges::for_each(tree.folders, [&](const Path& name) { add(name, true); });
        std::ranges::for_each(tree.files, [&](const Path& name) { add(name, false); });
        std::ranges::for_each(tree.unreadable, [&](const Path& name) { add(name, false); });
    }
    return routes;
}

}  // namespace leeward::jobs
