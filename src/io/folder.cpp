#include "io/folder.h"

#include <algorithm>
#include <iterator>

#include "io/file.h"

namespace leeward::io {
namespace {

namespace fs = std::filesystem;

/// `closed` holds the excepted folders and those that the walk is inside, since a link can loop.
std::error_code walk(const Path& root, const Path& relative, std::vector<Path>& closed,
                     Tree& tree) {
    closed.push_back(resolved(root / relative));
    std::error_code failure;
    for (fs::directory_iterator entry(root / relative, failure), end; !failure && entry != end;
         entry.increment(failure)) {
        const Path name = relative / entry->path().filename();
        std::error_code ignored;
        const fs::file_status status = entry->status(ignored);
        if (!fs::status_known(status)) {
            tree.unreadable.push_back(name);
        } else if (fs::is_directory(status)) {
            if (std::ranges::count(closed, resolved(entry->path())) == 0) {
                (walk(root, name, closed, tree) ? tree.unreadable : tree.folders).push_back(name);
            }
        } else if (!fs::is_other(status) && name.extension() != kScratchExtension) {
            tree.files.push_back(name);
        }
    }
    closed.pop_back();
    return failure;
}

}  // namespace

Tree list_tree(const Path& folder, const std::vector<Path>& except) {
    std::vector<Path> closed;
    std::ranges::transform(except, std::back_inserter(closed), resolved);
    Tree tree;
    if (const std::error_code failure = walk(folder, {}, closed, tree)) {
        throw FileError(folder, "cannot be opened: " + failure.message());
    }
    for (std::vector<Path>* paths : {&tree.files, &tree.folders, &tree.unreadable}) {
        std::ranges::sort(*paths);
    }
    return tree;
}

std::vector<Path> list_files(const Path& folder) {
    Tree tree = list_tree(folder);
    if (!tree.unreadable.empty()) {
        throw FileError(folder / tree.unreadable[0], "cannot be opened");
    }
    return std::move(tree.files);
}

bool make_folder(const Path& folder, const Path& like) {
    std::error_code failure;
    const bool is_new = fs::create_directories(folder, failure);
    if (failure) {
        throw FileError(folder, "cannot be made: " + failure.message());
    }
    if (is_new && is_folder(like)) {
        std::error_code unsupported;  // a card's file system has no permissions
        fs::permissions(folder, fs::status(like).permissions() | fs::perms::owner_all, unsupported);
    }
    return is_new;
}

}  // namespace leeward::io
