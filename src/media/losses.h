#pragma once

// What FFmpeg loses when it builds a file anew, found by reading the file back.

#include <vector>

#include "io/pending_file.h"
#include "media/input.h"

namespace leeward::media {

struct WrittenStream {
    const AVStream* source;
    const AVStream* made;
    std::int64_t bytes;  ///< In its packets.
};

/// A sentence for each loss. Throws if audio is among them.
std::vector<std::string> find_losses(const Input& input, const io::PendingFile& output,
                                     std::span<const WrittenStream> written);

/// Keys and values.
std::vector<std::pair<std::string, std::string>> tags_of(const AVDictionary* tags);

/// Whether a tag describes samples or packets, and so is false of new ones.
bool is_stale_tag(const std::string& key);

}  // namespace leeward::media
