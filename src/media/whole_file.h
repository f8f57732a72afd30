#pragma once

#include <string>
#include <string_view>

#include "media/pending_file.h"

namespace leeward::media {

/// The bytes of a file or pipe. Throws past `most_bytes`.
std::string read_whole(const Path& path, std::size_t most_bytes);

/// Writes the bytes and commits the file.
void write_whole(PendingFile& file, std::string_view bytes);

}  // namespace leeward::media
