#include "splice/mp4_offsets.h"

#include "splice/mp4_samples.h"

namespace leeward::splice {
namespace {

std::int64_t move_field(std::string& bytes, std::size_t at, std::size_t width,
                        const Shifts& shifts) {
    const std::int64_t old = as_offset(big(bytes, at, width));
    set_big(bytes, at, width, shifts.moved(old));
    return old;
}

/// A QuickTime movie may leave a track's packets in another file.
bool is_self_contained(const Box& trak) {
    const Box* references = trak.find("mdia/minf/dinf/dref");
    return references == nullptr || references->body.size() <= 20 ||
           (big(references->body, 17, 3) & 1U) != 0;
}

/// A table of 32-bit offsets is widened if one of them passes 4 GiB.
void move_chunks(Box& table, const Shifts& shifts) {
    Fields fields(table.body, 4);
    std::vector<std::int64_t> offsets;
    for (std::uint64_t left = fields.next(4); left > 0; --left) {
        offsets.push_back(shifts.moved(as_offset(fields.next(table.type == "co64" ? 8 : 4))));
    }
    const std::string rest = table.body.substr(fields.at());
    if (!offsets.empty() && std::ranges::max(offsets) > 0xFFFFFFFF) {
        table.type = "co64";
    }
    table.body.resize(8);
    for (const std::int64_t offset : offsets) {
        table.body += as_big(offset, table.type == "co64" ? 8 : 4);
    }
    table.body += rest;
}

/// The `iloc` of a `meta`, which places thumbnails and the like.
void move_items(Box& meta, const Shifts& shifts) {
    if (meta.body.size() < 4 || big(meta.body, 0, 4) != 0) {  // QuickTime's, which has no items
        return;
    }
    meta.open(4);
    Box* iloc = meta.find("iloc");
    if (iloc == nullptr) {
        return;
    }
    const std::uint64_t version = iloc->version();
    Fields fields(iloc->body, 4);
    const std::uint64_t widths = fields.next(2);
    const auto width = [&](unsigned shift) {
        return std::min<std::size_t>(widths >> shift & 0xFU, 8);
    };
    const std::size_t offset_bytes = width(12);
    const std::size_t base_bytes = width(4);
    const std::size_t id_bytes = version < 2 ? 2 : 4;
    for (std::uint64_t items = fields.next(id_bytes); items > 0; --items) {
        fields.next(id_bytes);
        const std::uint64_t method = fields.next(version > 0 ? 2 : 0) & 0xFU;
        const bool in_file = fields.next(2) == 0 && method == 0;
        const std::int64_t base = as_offset(fields.next(base_bytes));
        if (in_file) {
            move_field(iloc->body, fields.at() - base_bytes, base_bytes, shifts);
        }
        for (std::uint64_t extents = fields.next(2); extents > 0; --extents) {
            fields.next(version > 0 ? width(0) : 0);
            const std::int64_t offset = as_offset(fields.next(offset_bytes));
            if (in_file) {
                set_big(iloc->body, fields.at() - offset_bytes, offset_bytes,
                        shifts.moved_size({base, offset}));
            }
            fields.next(width(8));
        }
    }
}

void move_in_movie(Box& parent, const Shifts& shifts) {
    for (Box& box : parent.children) {
        if (box.type == "meta") {
            move_items(box, shifts);
        } else if (box.type == "gps ") {  // dashboard cameras' list of offsets and sizes
            for (std::size_t at = 8; at + 8 <= box.body.size(); at += 8) {
                move_field(box.body, at, 4, shifts);
            }
        } else if (box.type == "trak") {
            move_in_movie(box, shifts);
            Box* stbl = box.find("mdia/minf/stbl");
            Box* table = stbl != nullptr ? chunk_offsets(*stbl) : nullptr;
            if (table != nullptr && is_self_contained(box)) {
                move_chunks(*table, shifts);
            }
        }
    }
}

/// A `sidx` gives the sizes of the segments that follow it.
void move_segments(Box& sidx, std::int64_t end, const Shifts& shifts) {
    const std::size_t width = sidx.width();
    const Range gap{end, as_offset(big(sidx.body, 12 + width, width))};
    set_big(sidx.body, 12 + width, width, shifts.moved_size(gap));
    constexpr std::uint64_t kIsIndex = 0x80000000;
    Range segment{gap.end(), 0};
    for (std::size_t i = 0; i < big(sidx.body, 14 + 2 * width, 2); ++i) {
        const std::size_t at = 16 + 2 * width + 12 * i;
        const std::uint64_t entry = big(sidx.body, at, 4);
        segment = {segment.end(), as_offset(entry & ~kIsIndex)};
        set_big(sidx.body, at, 4, (entry & kIsIndex) | as_offset(shifts.moved_size(segment)));
    }
}

/// A `tfra` gives the time and offset of each fragment, and then three numbers of stated widths.
void move_random_access(Box& tfra, const Shifts& shifts) {
    const std::uint64_t widths = big(tfra.body, 8, 4);
    const std::size_t row_bytes =
        2 * tfra.width() + 3 + (widths >> 4U & 3U) + (widths >> 2U & 3U) + (widths & 3U);
    for (std::size_t i = 0; i < big(tfra.body, 12, 4); ++i) {
        move_field(tfra.body, 16 + i * row_bytes + tfra.width(), tfra.width(), shifts);
    }
}

}  // namespace

bool holds_offsets(std::string_view type) {
    return type == "moov" || type == "moof" || type == "sidx" || type == "mfra" || type == "meta";
}

void move_offsets(Box& box, Range range, const Shifts& shifts) {
    if (box.type == "moov") {
        move_in_movie(box, shifts);
    } else if (box.type == "meta") {
        move_items(box, shifts);
    } else if (box.type == "sidx") {
        move_segments(box, range.end(), shifts);
    }
    for (Box& child : box.children) {
        if (child.type == "tfra") {
            move_random_access(child, shifts);
        }
    }
}

void move_fragment_offsets(Box& traf, std::int64_t base, const Shifts& shifts) {
    for (Box& box : traf.children) {  // in both boxes, flag 1 says that the offset is there
        if (box.type == "tfhd" && (box.flags() & 1U) != 0) {
            move_field(box.body, 8, 8, shifts);
        } else if (box.type == "trun" && (box.flags() & 1U) != 0) {
            const auto offset = static_cast<std::int32_t>(big(box.body, 8, 4));
            set_big(box.body, 8, 4, static_cast<std::uint32_t>(shifts.moved_size({base, offset})));
        }
    }
}

}  // namespace leeward::splice
