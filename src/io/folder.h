#pragma once

#include <vector>

#include "io/file_error.h"

namespace leeward::io {

/// What is in a folder and below it: sorted paths, relative to it.
struct Tree {
    std::vector<Path> files;
    std::vector<Path> folders;
    std::vector<Path> unreadable;  ///< Folders and links. Opening one fails, and says why.
};

/// Links are followed. Nothing within the folders in `except` is listed.
Tree list_tree(const Path& folder, const std::vector<Path>& except = {});

/// The tree's files. Throws if any of it is unreadable.
std::vector<Path> list_files(const Path& folder);

/// Makes a folder, and those above it. If it is new it gets the permissions of `like`, though its
/// owner may always write in it. Returns whether it is new.
bool make_folder(const Path& folder, const Path& like);

}  // namespace leeward::io
