#include "splice/matroska_census.h"

#include <bit>
#include <set>

namespace leeward::splice {
namespace {

struct Counted {
    std::string_view name;
    std::string_view usual = {"\0", 1};  ///< The value that says nothing.
};

const std::map<std::uint64_t, Counted>& counted_elements() {
    static const std::map<std::uint64_t, Counted> elements{{0x3CB923, {"PrevUUID"}},
                                                           {0x3EB923, {"NextUUID"}},
                                                           {0x4444, {"SegmentFamily"}},
                                                           {0x6924, {"ChapterTranslate"}},
                                                           {0x4461, {"DateUTC"}},
                                                           {0x258688, {"CodecName"}},
                                                           {0x22B59D, {"LanguageBCP47", "und"}},
                                                           {0x41E4, {"BlockAdditionMapping"}},
                                                           {0xE2, {"TrackOperation"}},
                                                           {0x54AA, {"PixelCropBottom"}},
                                                           {0x54BB, {"PixelCropTop"}},
                                                           {0x54CC, {"PixelCropLeft"}},
                                                           {0x54DD, {"PixelCropRight"}},
                                                           {0x55D0, {"MasteringMetadata"}},
                                                           {0x7670, {"Projection"}},
                                                           {0x45B9, {"EditionEntry"}},
                                                           {0x45BD, {"EditionFlagHidden"}},
                                                           {0x45DD, {"EditionFlagOrdered"}},
                                                           {0xB6, {"ChapterAtom"}},
                                                           {0x5654, {"ChapterStringUID"}},
                                                           {0x98, {"ChapterFlagHidden"}},
                                                           {0x4598, {"ChapterFlagEnabled", "\1"}},
                                                           {0x6E67, {"ChapterSegmentUUID"}},
                                                           {0x8F, {"ChapterTrack"}},
                                                           {0x85, {"ChapString"}},
                                                           {0x437C, {"ChapLanguage", "und"}},
                                                           {0x437D, {"ChapLanguageBCP47", "und"}},
                                                           {0x437E, {"ChapCountry"}},
                                                           {0x6944, {"ChapProcess"}},
                                                           {0x61A7, {"AttachedFile"}},
                                                           {0x68CA, {"TargetTypeValue", "\x32"}},
                                                           {0x4485, {"TagBinary"}}};
    return elements;
}

bool holds_elements(std::uint64_t id) {
    // Segment, Info; Tracks, TrackEntry, Video, Colour; Chapters, EditionEntry, ChapterAtom,
    // ChapterDisplay; Attachments; Tags, Tag, Targets, SimpleTag.
    static const std::set<std::uint64_t> parents{
        0x18538067, 0x1549A966, 0x1654AE6B, 0xAE,       0xE0,   0x55B0, 0x1043A770, 0x45B9,
        0xB6,       0x80,       0x1941A469, 0x1254C367, 0x7373, 0x63C0, 0x67C8};
    return parents.contains(id);
}

/// EBML's numbers say by their leading zeros how long they are.
std::size_t length_at(std::string_view bytes, std::size_t at) {
    return 1 +
           static_cast<std::size_t>(std::countl_zero(static_cast<std::uint8_t>(big(bytes, at, 1))));
}

}  // namespace

std::map<std::string_view, std::size_t> matroska_census(const Source& file) {
    std::map<std::string_view, std::size_t> counts;
    try {
        // A parent's children follow its header, so one pass steps into some and over the rest.
        for (std::int64_t at = 0; at < file.size();) {
            const std::string header = file.at(at, 16);
            const std::size_t id_bytes = length_at(header, 0);
            const std::size_t size_bytes = length_at(header, id_bytes);
            if (id_bytes > 4 || size_bytes > 8) {
                break;
            }
            const std::uint64_t id = big(header, 0, id_bytes);
            const std::uint64_t unknown = (std::uint64_t{1} << 7 * size_bytes) - 1;
            const std::int64_t size = as_offset(big(header, id_bytes, size_bytes) & unknown);
            at += as_offset(id_bytes + size_bytes);
            if (const auto found = counted_elements().find(id);
                found != counted_elements().end() &&
                file.at(at, std::min<std::int64_t>(size, 4)) != found->second.usual) {
                ++counts[found->second.name];
            }
            at += holds_elements(id) || size == as_offset(unknown) ? 0 : size;
        }
    } catch (const Malformed&) {  // it is cut short, and what came before still counts
    }
    return counts;
}

}  // namespace leeward::splice
