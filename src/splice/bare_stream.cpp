#include "splice/bare_stream.h"

#include <optional>

#include "splice/tags.h"

extern "C" {
#include <libavutil/crc.h>
}

namespace leeward::splice {
namespace {

enum XingField : std::uint8_t { kFrames = 1, kBytes = 2, kContents = 4, kQuality = 8 };
constexpr std::int64_t kContentsEntries = 100;
constexpr std::size_t kLameBytes = 36;
constexpr std::int64_t kLongestFrameBytes = 2881;

std::uint32_t crc16(std::uint32_t crc, std::string_view bytes) {
    return av_crc(av_crc_get_table(AV_CRC_16_ANSI_LE), crc,
                  reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
}

/// Where a Xing tag starts in a frame: after the header and the side information.
std::size_t xing_offset(std::string_view frame) {
    const bool is_mpeg1 = (big(frame, 1, 1) & 0x18U) == 0x18;
    const bool is_mono = (big(frame, 3, 1) & 0xC0U) == 0xC0;
    return 4 + (is_mpeg1 ? (is_mono ? 17 : 32) : (is_mono ? 9 : 17));
}

/// From LAME's version string on. Fields are placed as in its "Mp3 Info Tag" revision 1.
void renew_lame_tag(std::string& frame, std::size_t at, const Spool& frames) {
    std::uint32_t music_crc = 0;
    for (std::int64_t done = 0; done < frames.size(); done += 1 << 18) {
        music_crc = crc16(music_crc, frames.bytes(done, 1 << 18));
    }
    set_big(frame, at + 11, 8, 0);  // the peak, and two gains
    set_big(frame, at + 28, 4, (frame.size() + frames.size()) & 0xFFFFFFFFU);
    set_big(frame, at + 32, 2, music_crc);
    set_big(frame, at + 34, 2, crc16(0, std::string_view(frame).substr(0, at + 34)));
}

void renew_xing(std::string& frame, const Spool& frames) {
    std::size_t at = xing_offset(frame) + 8;
    const std::uint64_t fields = big(frame, at - 4, 4);
    const std::int64_t total = std::ssize(frame) + frames.size();
    const auto put = [&](std::size_t count, std::uint64_t value) {
        set_big(frame, at, count, value);
        at += count;
    };
    if ((fields & kFrames) != 0) {
        put(4, frames.count());
    }
    if ((fields & kBytes) != 0) {
        put(4, total & 0xFFFFFFFF);
    }
    for (std::int64_t i = 0; (fields & kContents) != 0 && i < kContentsEntries; ++i) {
        const std::int64_t offset = frames[frames.count() * i / kContentsEntries].offset;
        put(1, i == 0 ? 0 : 256 * (std::ssize(frame) + offset) / (total + 1));
    }
    at += (fields & kQuality) != 0 ? 4 : 0;
    if (at + kLameBytes <= frame.size() && frame[at] != '\0') {
        renew_lame_tag(frame, at, frames);
    }
}

/// `before` is all that lies between the tags and the first frame of sound, or the end of that.
std::optional<std::string> renewed_info_frame(std::string_view before, const Spool& frames) {
    for (std::size_t at = 0; at + 40 <= before.size(); ++at) {
        if ((big(before, at, 2) & 0xFFE0U) != 0xFFE0) {
            continue;
        }
        std::string frame(before.substr(at));
        const std::size_t tag = xing_offset(frame);
        if (frame.substr(36, 4) == "VBRI") {  // its table has no room to spare, so it becomes Xing
            const bool has_room = frame.size() >= tag + 16 + kContentsEntries;
            std::fill(frame.begin() + 4, frame.end(), '\0');
            frame.replace(tag, 8,
                          "Xing" + as_big(kFrames | kBytes | (has_room ? kContents : 0), 4));
        }
        if (frame.substr(tag, 4) == "Xing" || frame.substr(tag, 4) == "Info") {
            renew_xing(frame, frames);
            return frame;
        }
    }
    return std::nullopt;
}

}  // namespace

Edits splice_bare_stream(const Source& file, Range old, const Spool& frames) {
    const Range stream = between_tags(file);
    Edits edits = renew_outer_tags(file, frames);
    const std::int64_t before = std::max(stream.offset, old.offset - 2 * kLongestFrameBytes);
    if (auto info = renewed_info_frame(file.at(before, old.offset - before), frames)) {
        const std::int64_t offset = old.offset - std::ssize(*info);
        edits.push_back(overwrite(offset, std::move(*info)));
    }
    edits.push_back({old, {}, &frames, {0, frames.size()}});
    sort_by_offset(edits);
    return edits;
}

std::string adts_header(std::string_view config, std::size_t size) {
    const std::uint64_t fields = big(config, 0, 2);
    const std::uint64_t profile = (fields >> 11U) - 1;
    const std::uint64_t rate = fields >> 7U & 0xFU;
    const std::uint64_t channels = fields >> 3U & 0xFU;
    constexpr std::uint64_t kSyncWithoutCrc = 0xFFF1;
    constexpr std::uint64_t kVariableRate = 0x7FF;
    return as_big(kSyncWithoutCrc << 40U | profile << 38U | rate << 34U | channels << 30U |
                      (size + 7) << 13U | kVariableRate << 2U,
                  7);
}

}  // namespace leeward::splice
