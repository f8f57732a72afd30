#include "splice/tags.h"

#include <cctype>
#include <charconv>

namespace leeward::splice {
namespace {

constexpr std::size_t kId3HeaderBytes = 10;
constexpr unsigned kUnsynchronised = 0x80;
constexpr unsigned kExtendedHeader = 0x40;
constexpr unsigned kHasFooter = 0x10;
constexpr std::int64_t kApeFooterBytes = 32;

/// ID3v2's sizes have seven bits to a byte.
std::size_t syncsafe(std::string_view bytes, std::size_t at) {
    std::size_t value = 0;
    for (const unsigned char byte : slice(bytes, at, 4)) {
        value = value << 7U | (byte & 0x7FU);
    }
    return value;
}

std::string as_syncsafe(std::size_t value) {
    std::string bytes;
    for (const unsigned shift : {21U, 14U, 7U, 0U}) {
        bytes += static_cast<char>(value >> shift & 0x7FU);
    }
    return bytes;
}

/// Of the ID3v2 tag that has this header or footer; 0 if it is neither.
std::int64_t id3_size(std::string_view header, std::string_view magic) {
    if (header.size() < kId3HeaderBytes || !header.starts_with(magic)) {
        return 0;
    }
    const bool has_footer = (big(header, 5, 1) & kHasFooter) != 0;
    return as_offset(syncsafe(header, 6) + (has_footer ? 2 : 1) * kId3HeaderBytes);
}

std::vector<Range> tags_before(const Source& file) {
    std::vector<Range> tags;
    for (std::int64_t at = 0, size = 0;
         (size = id3_size(file.at(at, kId3HeaderBytes), "ID3")) > 0 && at + size <= file.size();
         at += size) {
        tags.push_back({at, size});
    }
    return tags;
}

/// Of the tag that ends there; 0 if none does.
std::int64_t size_of_tag_ending_at(const Source& file, std::int64_t end) {
    if (const std::string ape = file.at(end - kApeFooterBytes, kApeFooterBytes);
        ape.starts_with("APETAGEX")) {
        const bool has_header = little(ape, 20, 4) >> 31U != 0;
        return as_offset(little(ape, 12, 4)) + (has_header ? kApeFooterBytes : 0);
    }
    if (const std::string lyrics = file.at(end - 15, 15); lyrics.ends_with("LYRICS200")) {
        std::uint32_t size = 0;
        std::from_chars(lyrics.data(), lyrics.data() + 6, size);
        return size + 15;
    }
    if (file.at(end - 128, 3) == "TAG") {  // ID3v1, perhaps after its extension
        return file.at(end - 355, 4) == "TAG+" ? 355 : 128;
    }
    return id3_size(file.at(end - 10, kId3HeaderBytes), "3DI");
}

/// The last comes first.
std::vector<Range> tags_after(const Source& file, std::int64_t start) {
    std::vector<Range> tags;
    for (std::int64_t end = file.size(), size = 0;
         (size = size_of_tag_ending_at(file, end)) > 0 && end - size >= start; end -= size) {
        tags.push_back({end - size, size});
    }
    return tags;
}

bool is_stale_frame(std::string_view name, std::string_view content) {
    if (name == "COMM" || name == "COM") {  // its description follows an encoding and a language
        content.remove_prefix(std::min<std::size_t>(content.size(), 4));
    } else if (name != "TXXX" && name != "TXX") {
        return name == "RVA2" || name == "RGAD" || name == "MLLT" || name == "MLL" ||
               name == "ASPI";
    }
    std::string description;  // whichever of the four encodings it is in
    std::ranges::copy_if(content.substr(0, 64), std::back_inserter(description),
                         [](char c) { return c > ' ' && c <= 'z'; });
    return is_gain_tag(description);
}

/// An MLLT gives the usual bytes in a step of so many frames, and then what each step has more, in
/// bytes and in milliseconds. ID3v2.3, 4.7.
std::string renew_lookup_table(std::string_view old, const Spool& frames) {
    constexpr std::size_t kFieldBytes = 10;
    const std::int64_t step = as_offset(big(old, 0, 2));
    const std::size_t byte_bits = big(old, 8, 1);
    const std::size_t row_bits = byte_bits + big(old, 9, 1);
    const auto offset = [&](std::int64_t frame) {
        return frame < frames.count() ? frames[frame].offset : frames.size();
    };
    std::string table(old);
    const std::int64_t usual =
        std::clamp<std::int64_t>(offset(step) - 1, 0, 0xFFFFFF);  // padding varies
    set_big(table, 2, 3, usual);
    for (std::size_t row = 0; row_bits > 0 && row < (table.size() - kFieldBytes) * 8 / row_bits;
         ++row) {
        const std::int64_t first = as_offset(row) * step;
        const auto more = static_cast<std::uint64_t>(
            std::max<std::int64_t>(offset(first + step) - offset(first) - usual, 0));
        for (std::size_t bit = 0; bit < byte_bits; ++bit) {
            const std::size_t at = row * row_bits + byte_bits - 1 - bit;
            const unsigned mask = 0x80U >> at % 8;
            const bool is_set = bit < 64 && (more >> bit & 1U) != 0;
            const std::size_t byte = kFieldBytes + at / 8;
            set_big(table, byte, 1, (big(table, byte, 1) & ~mask) | (is_set ? mask : 0));
        }
    }
    return table;
}

/// Without the zero that follows each 0xFF.
std::string resynchronised(std::string_view bytes) {
    std::string plain;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        if (i == 0 || bytes[i] != '\0' || bytes[i - 1] != '\xFF') {
            plain += bytes[i];
        }
    }
    return plain;
}

std::string renew_ape(std::string_view tag) {
    std::string footer(slice(tag, tag.size() - kApeFooterBytes, kApeFooterBytes));
    std::string header(tag.substr(0, little(footer, 20, 4) >> 31U != 0 ? kApeFooterBytes : 0));
    std::string_view rest = slice(tag, header.size(), tag.size() - header.size() - footer.size());
    std::string items;
    std::size_t count = 0;
    for (std::uint64_t left = little(footer, 16, 4); left > 0; --left) {
        const std::size_t key_end = std::min(rest.find('\0', 8), rest.size());
        const std::string_view item = slice(rest, 0, key_end + 1 + little(rest, 0, 4));
        if (!is_gain_tag(item.substr(8))) {
            items += item;
            ++count;
        }
        rest.remove_prefix(item.size());
    }
    items += rest;
    for (std::string* end : {&header, &footer}) {
        if (!end->empty()) {
            end->replace(12, 8, as_little(items.size() + footer.size(), 4) + as_little(count, 4));
        }
    }
    return header + items + footer;
}

}  // namespace

bool is_gain_tag(std::string_view name) {
    std::string start(name.substr(0, 16));
    std::ranges::transform(start, start.begin(), [](unsigned char c) { return std::tolower(c); });
    return start.starts_with("replaygain_") || start.starts_with("r128_") ||
           start.starts_with("itunnorm");
}

Range between_tags(const Source& file) {
    const std::vector<Range> before = tags_before(file);
    const std::int64_t start = before.empty() ? 0 : before.back().end();
    const std::vector<Range> after = tags_after(file, start);
    return {start, (after.empty() ? file.size() : after.back().offset) - start};
}

Edits renew_outer_tags(const Source& file, const Spool& frames) {
    std::vector<Range> tags = tags_before(file);
    std::ranges::copy(tags_after(file, between_tags(file).offset), std::back_inserter(tags));
    Edits edits;
    for (const Range range : tags) {
        const std::string tag = file.at(range.offset, range.size);
        try {
            if (tag.starts_with("ID3") && range.offset < between_tags(file).offset) {
                edits.push_back({range, renew_id3(tag, &frames)});
            } else if (file.at(range.end() - kApeFooterBytes, 8) == "APETAGEX") {
                edits.push_back({range, renew_ape(tag)});
            }
        } catch (const Malformed&) {  // a tag that no player can read is copied as it is
        }
    }
    return edits;
}

std::string renew_id3(std::string_view tag, const Spool* new_frames) {
    const auto size = static_cast<std::size_t>(id3_size(tag, "ID3"));
    if (size == 0 || size > tag.size()) {
        return std::string(tag);
    }
    const std::uint64_t version = big(tag, 3, 1);
    std::uint64_t flags = big(tag, 5, 1);
    std::string body(tag.substr(kId3HeaderBytes, syncsafe(tag, 6)));
    if (version < 4 && (flags & kUnsynchronised) != 0) {  // from 2.4, it is done frame by frame
        body = resynchronised(body);
        flags &= ~kUnsynchronised;
    }
    std::string_view rest = body;
    if (version > 2 && (flags & kExtendedHeader) != 0 && rest.size() >= 4) {  // it may hold a CRC
        const std::size_t extension = version == 3 ? 4 + big(rest, 0, 4) : syncsafe(rest, 0);
        rest.remove_prefix(std::min(extension, rest.size()));
    }
    const std::size_t name_bytes = version == 2 ? 3 : 4;
    const std::size_t header_bytes = version == 2 ? 6 : 10;
    std::string frames;
    bool changed = false;
    while (rest.size() >= header_bytes && rest[0] != '\0') {
        const std::string_view frame = rest.substr(
            0,
            header_bytes + (version < 4 ? big(rest, name_bytes, name_bytes) : syncsafe(rest, 4)));
        const std::string_view name = frame.substr(0, name_bytes);
        const std::string_view content = frame.substr(header_bytes);
        const bool is_plain = version == 2 || (frame[9] == '\0' && (flags & kUnsynchronised) == 0);
        if (name.starts_with("MLL") && is_plain && new_frames != nullptr) {
            frames.append(frame.substr(0, header_bytes))
                .append(renew_lookup_table(content, *new_frames));
            changed = true;
        } else if (is_stale_frame(name, content)) {
            changed = true;
        } else {
            frames += frame;
        }
        rest.remove_prefix(frame.size());
    }
    if (!changed) {
        return std::string(tag);
    }
    std::string renewed(tag.substr(0, 5));
    renewed += as_big(flags & ~(kExtendedHeader | kHasFooter), 1);
    renewed += as_syncsafe(size - kId3HeaderBytes);
    renewed.append(frames).append(rest).resize(size);  // the room that is left is padding
    return renewed.append(tag.substr(size));
}

std::string renew_comment(std::string_view comment) try {
    const std::string_view vendor = slice(comment, 0, 4 + little(comment, 0, 4));
    std::size_t at = vendor.size() + 4;
    std::string entries;
    std::size_t count = 0;
    for (std::uint64_t left = little(comment, vendor.size(), 4); left > 0; --left) {
        const std::string_view entry = slice(comment, at, 4 + little(comment, at, 4));
        if (!is_gain_tag(entry.substr(4))) {
            entries += entry;
            ++count;
        }
        at += entry.size();
    }
    return std::string(vendor)
        .append(as_little(count, 4))
        .append(entries)
        .append(comment.substr(at));
} catch (const Malformed&) {
    return std::string(comment);
}

}  // namespace leeward::splice
