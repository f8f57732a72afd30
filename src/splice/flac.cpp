#include "splice/flac.h"

#include "splice/tags.h"

namespace leeward::splice {
namespace {

enum BlockType : std::uint8_t { kStreamInfo = 0, kSeekTable = 3, kVorbisComment = 4 };
constexpr std::size_t kSeekPointBytes = 18;

/// Each point moves to the new frame that holds its sample.
std::string renew_seek_table(std::string_view table, const Spool& frames) {
    std::string points;
    std::int64_t passed = 0;  // frames; a table has each once, and in order
    for (std::size_t at = 0; at + kSeekPointBytes <= table.size(); at += kSeekPointBytes) {
        const auto sample = static_cast<std::int64_t>(big(table, at, 8));  // a placeholder is -1
        const std::int64_t before = passed;
        while (passed < frames.count() && frames[passed].time <= sample) {
            ++passed;
        }
        if (passed > before) {
            const Spool::Entry frame = frames[passed - 1];
            points += as_big(frame.time, 8) + as_big(frame.offset, 8) + as_big(frame.duration, 2);
        }
    }
    while (points.size() + kSeekPointBytes <= table.size()) {
        points.append(8, '\xFF').append(kSeekPointBytes - 8, '\0');
    }
    return points;
}

}  // namespace

bool is_flac(const Source& file) { return file.at(between_tags(file).offset, 4) == "fLaC"; }

std::string renew_flac_block(std::string_view block, std::string_view stream_info,
                             const Spool& frames) {
    std::string content(slice(block, 4, big(block, 1, 3)));
    switch (big(block, 0, 1) & 0x7FU) {
        case kStreamInfo:
            content = stream_info;
            break;
        case kSeekTable:
            content = renew_seek_table(content, frames);
            break;
        case kVorbisComment:
            content = renew_comment(content);
            break;
        default:
            break;
    }
    return block[0] + as_big(content.size(), 3) + content;
}

Edits splice_flac(const Source& file, std::string_view stream_info, const Spool& frames) {
    const Range stream = between_tags(file);
    Edits edits = renew_outer_tags(file, frames);
    std::int64_t at = stream.offset + 4;
    for (bool last = false; !last;) {
        const std::string header = file.at(at, 4);
        const Range block{at, 4 + as_offset(big(header, 1, 3))};
        edits.push_back({block, renew_flac_block(file.at(at, block.size), stream_info, frames)});
        last = (big(header, 0, 1) & 0x80U) != 0;
        at = block.end();
    }
    edits.push_back({{at, stream.end() - at}, {}, &frames, {0, frames.size()}});
    sort_by_offset(edits);
    return edits;
}

}  // namespace leeward::splice
