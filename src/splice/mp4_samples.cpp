#include "splice/mp4_samples.h"

#include <numeric>
#include <span>

namespace leeward::splice {
namespace {

enum TfhdFlag : std::uint32_t {
    kHasBase = 0x1,
    kHasDescription = 0x2,
    kHasUsualDuration = 0x8,
    kHasUsualSize = 0x10,
    kBaseIsMoof = 0x20000,
};

enum TrunFlag : std::uint32_t {
    kHasOffset = 0x1,
    kHasFirstFlags = 0x4,
    kHasDurations = 0x100,
    kHasSizes = 0x200,
    kHasFlags = 0x400,
    kHasTimeOffsets = 0x800,
};

/// The bytes of a field that is there only if its flag is set.
std::size_t bytes_if(std::uint64_t flags, std::uint32_t flag) {
    return (flags & flag) != 0 ? 4 : 0;
}

std::size_t checked_count(std::uint64_t count, std::size_t most) {
    if (count > most) {
        throw Malformed("a table lists more packets than there can be");
    }
    return count;
}

std::uint32_t next_word(Fields& fields) { return static_cast<std::uint32_t>(fields.next(4)); }

std::int64_t total(std::span<const std::uint32_t> values) {
    return std::accumulate(values.begin(), values.end(), std::int64_t{0});
}

std::vector<std::uint32_t> read_sizes(const Box& stbl, std::size_t most) {
    const Box* compact = stbl.find("stz2");
    const std::string& table = (compact != nullptr ? *compact : stbl.at("stsz")).body;
    const std::uint64_t usual = compact != nullptr ? 0 : big(table, 4, 4);
    const std::uint64_t bits = compact != nullptr ? big(table, 7, 1) : 32;
    std::vector<std::uint32_t> sizes(checked_count(big(table, 8, 4), most), usual);
    for (std::size_t i = 0; usual == 0 && i < sizes.size(); ++i) {
        sizes[i] = bits == 4 ? big(table, 12 + i / 2, 1) >> (i % 2 == 0 ? 4U : 0U) & 0xFU
                             : big(table, 12 + i * bits / 8, bits / 8);
    }
    return sizes;
}

std::vector<std::uint32_t> read_durations(const Box& stts, std::size_t count) {
    std::vector<std::uint32_t> durations;
    Fields fields(stts.body, 4);
    for (std::uint64_t left = fields.next(4); left > 0; --left) {
        const std::size_t repeats =
            std::min<std::uint64_t>(fields.next(4), count - durations.size());
        durations.insert(durations.end(), repeats, next_word(fields));
    }
    durations.resize(count, durations.empty() ? 0 : durations.back());
    return durations;
}

/// The duration and size of a fragment's packets, where it does not list them.
struct Usual {
    std::uint32_t duration = 0;
    std::uint32_t size = 0;
};

Usual usual_for(const Box& moov, std::uint32_t track) {
    for (const Box& trex : moov.at("mvex").children) {
        if (trex.type == "trex" && big(trex.body, 4, 4) == track) {
            Fields fields(trex.body, 12);
            return {next_word(fields), next_word(fields)};
        }
    }
    return {};
}

/// `follows` is where the run starts if it does not say.
void read_trun(Box& trun, Usual usual, std::int64_t follows, std::size_t most,
               TrackFragment& fragment) {
    const std::uint64_t flags = trun.flags();
    Packets& packets = fragment.packets;
    Fields fields(trun.body, 4);
    Run run{.range = {follows}, .count = next_word(fields), .trun = &trun};
    run.tfdt = packets.runs.empty() ? fragment.traf->find("tfdt") : nullptr;
    checked_count(packets.sizes.size() + run.count, most);
    if ((flags & kHasOffset) != 0) {
        run.range.offset = fragment.base + static_cast<std::int32_t>(fields.next(4));
    }
    fields.next(bytes_if(flags, kHasFirstFlags));
    for (std::uint32_t i = 0; i < run.count; ++i) {
        packets.durations.push_back((flags & kHasDurations) != 0 ? next_word(fields)
                                                                 : usual.duration);
        packets.sizes.push_back((flags & kHasSizes) != 0 ? next_word(fields) : usual.size);
        fields.next(bytes_if(flags, kHasFlags) + bytes_if(flags, kHasTimeOffsets));
        run.range.size = as_offset(run.range.size + packets.sizes.back());
    }
    as_offset(run.range.offset);
    packets.runs.push_back(run);
}

void write_trun(Box& trun, std::span<const std::uint32_t> sizes,
                std::span<const std::uint32_t> durations, bool same_times) {
    const std::uint64_t old_flags = trun.flags();
    const std::uint64_t old_count = big(trun.body, 4, 4);
    const std::size_t head =
        8 + bytes_if(old_flags, kHasOffset) + bytes_if(old_flags, kHasFirstFlags);
    const std::size_t renewed = bytes_if(old_flags, kHasDurations) + bytes_if(old_flags, kHasSizes);
    const std::size_t kept = bytes_if(old_flags, kHasFlags) + bytes_if(old_flags, kHasTimeOffsets);
    const std::uint64_t flags = old_flags | kHasSizes | (same_times ? 0U : kHasDurations);
    std::string body(slice(trun.body, 0, head));
    set_big(body, 1, 3, flags);
    set_big(body, 4, 4, sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        body += (flags & kHasDurations) != 0 ? as_big(durations[i], 4) : "";
        body += as_big(sizes[i], 4);
        const std::size_t like = std::min<std::uint64_t>(i, old_count - 1);
        body += slice(trun.body, head + like * (renewed + kept) + renewed, kept);
    }
    trun.body = std::move(body);
}

/// A table's body: no version, a count, and rows of `row_bytes`.
std::string table_of(const std::string& rows, std::size_t row_bytes) {
    return as_big(0, 4) + as_big(rows.size() / row_bytes, 4) + rows;
}

void write_durations(Box& stts, std::span<const std::uint32_t> durations) {
    std::string rows;
    for (auto first = durations.begin(); first != durations.end();) {
        const auto last =
            std::find_if(first, durations.end(), [&](auto other) { return other != *first; });
        rows += as_big(last - first, 4) + as_big(*first, 4);
        first = last;
    }
    stts.body = table_of(rows, 8);
}

void write_chunks(Box& stbl, std::span<const Run> chunks) {
    std::string offsets;
    std::string rows;
    Box& offset_table = *chunk_offsets(stbl);
    const std::size_t width = offset_table.type == "co64" ? 8 : 4;
    const Run* previous = nullptr;
    for (const Run& chunk : chunks) {
        if (chunk.count == 0) {
            continue;
        }
        offsets += as_big(chunk.range.offset, width);
        if (previous == nullptr || chunk.count != previous->count ||
            chunk.description != previous->description) {
            rows += as_big(offsets.size() / width, 4) + as_big(chunk.count, 4) +
                    as_big(chunk.description, 4);
        }
        previous = &chunk;
    }
    offset_table.body = table_of(offsets, width);
    stbl.at("stsc").body = table_of(rows, 12);
}

/// These say something of each old packet. Sound needs none of them.
void drop_packet_notes(Box& stbl, std::size_t count) {
    for (Box& box : stbl.children) {
        if (box.type == "sbgp" && box.body.size() == 20) {  // one group, such as the pre-roll's
            set_big(box.body, 12, 4, count);
        }
    }
    std::erase_if(stbl.children, [](const Box& box) {
        return box.type == "ctts" || box.type == "stss" || box.type == "sdtp" ||
               box.type == "subs" || (box.type == "sbgp" && box.body.size() != 20);
    });
}

}  // namespace

Box* chunk_offsets(Box& stbl) {
    Box* narrow = stbl.find("stco");
    return narrow != nullptr ? narrow : stbl.find("co64");
}

Packets read_chunks(const Box& stbl, std::size_t most) {
    Packets packets{read_sizes(stbl, most)};
    packets.durations = read_durations(stbl.at("stts"), packets.sizes.size());
    const Box* narrow = stbl.find("stco");
    Fields offsets((narrow != nullptr ? *narrow : stbl.at("co64")).body, 4);
    const std::string& groups = stbl.at("stsc").body;
    std::span<const std::uint32_t> left = packets.sizes;
    std::size_t group = 0;
    for (std::uint64_t chunk = 1, chunks = offsets.next(4); chunk <= chunks; ++chunk) {
        while (group + 1 < big(groups, 4, 4) && big(groups, 8 + 12 * (group + 1), 4) <= chunk) {
            ++group;
        }
        Fields row(groups, 12 + 12 * group);
        const auto sizes = left.first(std::min<std::size_t>(next_word(row), left.size()));
        packets.runs.push_back({{as_offset(offsets.next(narrow != nullptr ? 4 : 8)), total(sizes)},
                                static_cast<std::uint32_t>(sizes.size()),
                                next_word(row)});
        left = left.subspan(sizes.size());
    }
    packets.sizes.resize(packets.sizes.size() - left.size());  // those that no chunk holds
    packets.durations.resize(packets.sizes.size());
    return packets;
}

std::vector<TrackFragment> read_fragment(Box& moof, std::int64_t offset, const Box& moov,
                                         std::size_t most) {
    std::vector<TrackFragment> fragments;
    std::int64_t end = offset;  // of the last run
    for (Box& traf : moof.children) {
        if (traf.type != "traf") {
            continue;
        }
        const std::uint64_t flags = traf.at("tfhd").flags();
        Fields fields(traf.at("tfhd").body, 4);
        TrackFragment fragment{&traf, next_word(fields), (flags & kBaseIsMoof) != 0 ? offset : end};
        if ((flags & kHasBase) != 0) {
            fragment.base = as_offset(fields.next(8));
        }
        fields.next(bytes_if(flags, kHasDescription));
        Usual usual = usual_for(moov, fragment.track_id);
        usual.duration = (flags & kHasUsualDuration) != 0 ? next_word(fields) : usual.duration;
        usual.size = (flags & kHasUsualSize) != 0 ? next_word(fields) : usual.size;
        end = fragment.base;
        for (Box& trun : traf.children) {
            if (trun.type == "trun") {
                read_trun(trun, usual, end, most, fragment);
                end = fragment.packets.runs.back().range.end();
            }
        }
        most -= fragment.packets.sizes.size();
        fragments.push_back(std::move(fragment));
    }
    return fragments;
}

void write_packets(Box& stbl, const Packets& packets, bool same_times) {
    const auto fragments =
        std::ranges::find_if(packets.runs, [](const Run& run) { return run.trun != nullptr; });
    const std::span<const Run> chunks(packets.runs.begin(), fragments);
    const std::span sizes = packets.sizes;
    const std::span durations = packets.durations;
    std::size_t done = 0;
    for (const Run& chunk : chunks) {
        done += chunk.count;
    }
    std::string size_table = as_big(0, 8) + as_big(done, 4);
    for (const std::uint32_t size : sizes.first(done)) {
        size_table += as_big(size, 4);
    }
    Box* compact = stbl.find("stz2");
    (compact != nullptr ? *compact : stbl.at("stsz")) = Box{"stsz", std::move(size_table)};
    if (!same_times) {
        write_durations(stbl.at("stts"), durations.first(done));
        write_chunks(stbl, chunks);
        drop_packet_notes(stbl, done);
    }
    for (const Run& run : std::span(fragments, packets.runs.end())) {
        if (Box* tfdt = run.tfdt) {
            set_big(tfdt->body, 4, tfdt->width(), big(tfdt->body, 4, tfdt->width()) + run.delay);
        }
        write_trun(*run.trun, sizes.subspan(done, run.count), durations.subspan(done, run.count),
                   same_times);
        done += run.count;
    }
}

}  // namespace leeward::splice
