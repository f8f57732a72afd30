#pragma once

#include <filesystem>
#include <string>

namespace leeward {

using Path = std::filesystem::path;

}  // namespace leeward

namespace leeward::io {

/// The name that stands for standard input or output.
inline bool is_standard_stream(const Path& path) { return path == "-"; }

/// `-`, or another name for it such as /dev/stdout.
bool is_standard_output(const Path& path);

/// `-` is a pipe, even where a folder has that name.
bool is_folder(const Path& path);

/// One that has a size, and can be read twice.
bool is_sized_file(const Path& path);

/// In lower case, with its dot.
std::string extension_of(const Path& path);

/// Absolute, with links followed as far as they can be, and no slash at the end.
Path resolved(const Path& path);

}  // namespace leeward::io
