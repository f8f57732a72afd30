#pragma once

#include <vector>

#include "media/file_error.h"

namespace leeward::media {

/// `-` is a pipe, even where a folder has that name.
inline bool is_folder(const Path& path) {
    return !is_standard_stream(path) && std::filesystem::is_directory(path);
}

/// One that has a size, and can be read twice.
inline bool is_sized_file(const Path& path) {
    return !is_standard_stream(path) && std::filesystem::is_regular_file(path);
}

/// Every file in a folder and below it, sorted, as paths relative to it. Links are followed.
/// Nothing within the folders in `except` is listed.
std::vector<Path> list_files(const Path& folder, const std::vector<Path>& except = {});

/// Whether a file is meant to be audio or video: by its extension, or else by its content.
bool is_media(const Path& file);

/// Those of `list_files` that are media. Throws if there are none.
std::vector<Path> list_media(const Path& folder);

/// Each file as it is, and each folder's media in its place.
std::vector<Path> with_folders_opened(const std::vector<Path>& paths);

}  // namespace leeward::media
