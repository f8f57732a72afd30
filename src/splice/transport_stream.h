#pragma once

// MPEG transport streams, with or without the times that Blu-ray and AVCHD add. ISO 13818-1.

#include <map>

#include "splice/edit.h"

namespace leeward::splice {

/// New bytes for a part of an elementary stream.
struct NewPayload {
    const Spool* packets;
    std::int64_t start;      ///< Where they go among the stream's bytes.
    std::int64_t old_bytes;  ///< In the whole stream.
};

/// Writes the file with those bytes in their streams, by PID. Returns false, perhaps after some is
/// written, if the file is not all whole packets or a stream has another length.
bool overwrite_payloads(const Source& file, std::size_t packet_bytes,
                        const std::map<std::uint64_t, NewPayload>& payloads,
                        const Splicer::Write& write);

}  // namespace leeward::splice
