#pragma once

// Which of a folder's files are recordings.

#include <vector>

#include "io/file_error.h"

namespace leeward::media {

/// Whether a file is meant to be audio or video: by its extension, or else by its content.
bool is_media(const Path& file);

/// Those of `io::list_files` that are media. Throws if there are none.
std::vector<Path> list_media(const Path& folder);

/// Each file as it is, and each folder's media in its place, with whatever in it is unreadable.
std::vector<Path> with_folders_opened(const std::vector<Path>& paths);

}  // namespace leeward::media
