#pragma once

#include <string>
#include <string_view>

#include "io/observer.h"
#include "io/pending_file.h"

namespace leeward::io {

/// The bytes of a file or pipe. Throws past `most_bytes`.
std::string read_whole(const Path& path, std::size_t most_bytes);

/// Writes the bytes and commits the file.
void write_whole(PendingFile& file, std::string_view bytes);

/// Writes all of `source` to the file, and does not commit it.
void copy_whole(const Path& source, const PendingFile& file, const Observer& observer);

}  // namespace leeward::io
