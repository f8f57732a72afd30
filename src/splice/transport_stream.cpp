#include "splice/transport_stream.h"

namespace leeward::splice {
namespace {

constexpr std::size_t kTransportBytes = 188;

/// An elementary stream, as its packets go by.
struct Elementary {
    NewPayload payload;
    bool started = false;
    std::int64_t position = 0;

    /// `packet` is in `block`. Returns false if its headers do not end within it.
    bool overwrite(std::string_view packet, std::string& block) {
        const std::uint64_t control = big(packet, 3, 1);
        const bool starts_pes = (big(packet, 1, 1) & 0x40U) != 0;
        started = started || starts_pes;
        if (!started || (control & 0x10U) == 0) {
            return true;
        }
        std::size_t at = (control & 0x20U) != 0 ? 5 + big(packet, 4, 1) : 4;  // an adaptation field
        if (starts_pes) {
            at += 9 + (at + 9 <= packet.size() ? big(packet, at + 8, 1) : 0);
        }
        if (at > packet.size()) {
            return false;
        }
        const std::int64_t end = position + as_offset(packet.size() - at);
        const std::int64_t first = std::max(position, payload.start);
        if (first < end) {
            const std::string fresh = payload.packets->bytes(first - payload.start, end - first);
            std::ranges::copy(fresh, block.begin() + (packet.data() - block.data()) +
                                         as_offset(at) + (first - position));
        }
        position = end;
        return true;
    }
};

}  // namespace

bool overwrite_payloads(const Source& file, std::size_t packet_bytes,
                        const std::map<std::uint64_t, NewPayload>& payloads,
                        const Splicer::Write& write) {
    std::map<std::uint64_t, Elementary> streams;
    for (const auto& [pid, payload] : payloads) {
        streams.emplace(pid, Elementary{payload});
    }
    const std::size_t time_bytes = packet_bytes == kTransportBytes + 4 ? 4 : 0;
    if (packet_bytes != kTransportBytes + time_bytes) {  // it has parity, which would turn false
        return false;
    }
    const std::int64_t block_bytes = as_offset(2048 * packet_bytes);
    for (std::int64_t offset = 0; offset < file.size(); offset += block_bytes) {
        std::string block = file.at(offset, block_bytes);
        for (std::size_t at = 0; at + packet_bytes <= block.size(); at += packet_bytes) {
            const std::string_view packet = slice(block, at + time_bytes, kTransportBytes);
            const auto stream = streams.find(big(packet, 1, 2) & 0x1FFFU);
            if (packet[0] != 0x47 ||
                (stream != streams.end() && !stream->second.overwrite(packet, block))) {
                return false;
            }
        }
        write(block);
    }
    return std::ranges::all_of(streams, [](const auto& stream) {
        return stream.second.position == stream.second.payload.old_bytes;
    });
}

}  // namespace leeward::splice
