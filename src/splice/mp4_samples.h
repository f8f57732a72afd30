#pragma once

// The tables that say where a track's packets are, and how long each lasts. MP4 calls a packet a
// sample.

#include <map>

#include "splice/mp4_box.h"

namespace leeward::splice {

/// Packets that lie end to end: a chunk, or a fragment's `trun`.
struct Run {
    Range range;
    std::uint32_t count = 0;
    std::uint32_t description = 0;  ///< A chunk's, from 1.
    Box* trun = nullptr;            ///< Null for a chunk.
    Box* tfdt = nullptr;            ///< What gives its time, if it is the first of its fragment.
    std::int64_t delay = 0;         ///< Of a new run after the old one, in the track's timescale.
};

struct Packets {
    std::vector<std::uint32_t> sizes;
    std::vector<std::uint32_t> durations;  ///< In the track's timescale.
    std::vector<Run> runs;                 ///< Chunks come first.
};

/// The chunks of an `stbl`. No table may claim more than `most` packets.
Packets read_chunks(const Box& stbl, std::size_t most);

/// One `traf` of a fragment.
struct TrackFragment {
    Box* traf;
    std::uint32_t track_id;
    std::int64_t base;  ///< What the offsets of its runs count from.
    Packets packets;
};

/// `moof` starts at the byte `offset`.
std::vector<TrackFragment> read_fragment(Box& moof, std::int64_t offset, const Box& moov,
                                         std::size_t most);

/// Rewrites the `stbl` and each `trun` for new packets, whose runs stand for the old ones in order.
/// Offsets stay those of the old file. With `same_times`, each packet has the place of an old one.
void write_packets(Box& stbl, const Packets& packets, bool same_times);

/// The `stco` or `co64`, or null.
Box* chunk_offsets(Box& stbl);

}  // namespace leeward::splice
