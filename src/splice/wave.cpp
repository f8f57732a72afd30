#include "splice/wave.h"

#include <fmt/format.h>

#include <cctype>

#include "splice/tags.h"

namespace leeward::splice {
namespace {

constexpr std::int64_t kLargestSize = 0xFFFFFFFF;
constexpr std::int64_t kMostTextBytes = 1 << 20;

struct Chunk {
    std::string name;
    std::int64_t offset;
    Range content;
};

struct ChunkStyle {
    std::int64_t first;
    std::size_t size_bytes;
    bool little_endian;
    bool padded;         ///< To an even size.
    const char* filler;  ///< The name of a chunk that readers skip.
};
constexpr ChunkStyle kRiff{12, 4, true, true, "JUNK"};
constexpr ChunkStyle kAiff{12, 4, false, true, "FLLR"};
constexpr ChunkStyle kCaf{8, 8, false, false, "free"};

bool is_chunk_name(std::string_view name) {
    return name.size() == 4 &&
           std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= 'z'; });
}

/// From `at`, up to a chunk named `last` or to what is no chunk. The last may be cut short.
std::vector<Chunk> chunks_from(const Source& file, std::int64_t at, const ChunkStyle& style,
                               std::string_view last = {}) {
    std::vector<Chunk> chunks;
    const std::int64_t header_bytes = as_offset(4 + style.size_bytes);
    while (at + header_bytes <= file.size() && (chunks.empty() || chunks.back().name != last)) {
        const std::string header = file.at(at, header_bytes);
        const std::uint64_t size =
            (style.little_endian ? little : big)(header, 4, style.size_bytes);
        if (size >> 56U != 0 || header.starts_with(std::string(4, '\0'))) {
            break;
        }
        chunks.push_back({header.substr(0, 4), at, {at + header_bytes, as_offset(size)}});
        at = chunks.back().content.end() + (style.padded ? as_offset(size % 2) : 0);
    }
    return chunks;
}

struct Header {
    std::vector<Chunk> chunks;         ///< The last is `data`.
    std::optional<std::int64_t> ds64;  ///< Where RF64 keeps its sizes.
    std::int64_t declared_end;
    std::int64_t start;                   ///< Of the samples.
    std::optional<std::int64_t> counted;  ///< Their bytes, unless the size is absurd.
    std::int64_t block_bytes = 1;
    bool is_pcm = false;

    /// Writers to a pipe put 0, or a number near 2^31 or 2^32.
    bool has_stand_in() const {
        return !counted || *counted == 0 || std::abs(*counted - 0x80000000) <= 0x20000 ||
               std::abs(*counted - kLargestSize) <= 0x100;
    }
};

std::optional<Header> read_header(const Source& file) {
    const std::string magic = file.at(0, 12);
    const bool is_rf64 = magic.starts_with("RF64") || magic.starts_with("BW64");
    if (magic.size() < 12 || !magic.ends_with("WAVE") || !(is_rf64 || magic.starts_with("RIFF"))) {
        return std::nullopt;
    }
    Header header{chunks_from(file, kRiff.first, kRiff, "data")};
    if (header.chunks.empty() || header.chunks.back().name != "data") {
        return std::nullopt;
    }
    header.declared_end = 8 + as_offset(little(magic, 4, 4));
    header.start = header.chunks.back().content.offset;
    header.counted = header.chunks.back().content.size;
    for (const auto& [name, offset, content] : header.chunks) {
        const std::string fields =
            file.at(content.offset, std::min<std::int64_t>(content.size, 24));
        if (name == "ds64" && is_rf64 && fields.size() == 24) {
            const auto size_at = [&](std::size_t at) {
                const std::uint64_t size = little(fields, at, 8);
                return size >> 56U == 0 ? std::optional(as_offset(size)) : std::nullopt;
            };
            header.ds64 = content.offset;
            header.declared_end = 8 + size_at(0).value_or(0);
            header.counted = size_at(8);
        } else if (name == "fmt " && fields.size() >= 16) {
            header.block_bytes = std::max<std::int64_t>(1, as_offset(little(fields, 12, 2)));
            header.is_pcm =
                little(fields, 12, 2) * 8 == little(fields, 2, 2) * little(fields, 14, 2);
        }
    }
    return header;
}

bool says_ambisonic(const Source& file, const std::vector<Chunk>& chunks) {
    // The subformats of .amb differ only in their first byte.
    constexpr std::string_view kBFormat("\x21\x07\xD3\x11\x86\x44\xC8\xC1\xCA\0\0\0", 12);
    return std::ranges::any_of(chunks, [&](const Chunk& chunk) {
        if (chunk.name == "fmt ") {
            return chunk.content.size >= 40 && file.at(chunk.content.offset + 28, 12) == kBFormat;
        }
        if (chunk.name != "bext" && chunk.name != "iXML") {
            return false;
        }
        std::string text =
            file.at(chunk.content.offset, std::min(chunk.content.size, kMostTextBytes));
        std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
        return text.find("ambix") != std::string::npos ||
               text.find("b-format") != std::string::npos;
    });
}

/// Where samples that no size counts come to an end: at tags, or at chunks that fill the file.
std::int64_t end_of_uncounted(const Source& file, std::int64_t start) {
    const std::int64_t end = std::max(start, between_tags(file).end());
    const std::int64_t first = std::max(start, end - kMostTextBytes);
    const std::string tail = file.at(first, end - first);
    const auto fills_the_tail = [&](std::size_t at) {
        while (at + 8 <= tail.size() && is_chunk_name(std::string_view(tail).substr(at, 4))) {
            const std::size_t size = little(tail, at + 4, 4);
            if (at += 8 + size; at == tail.size() || (at += size % 2) == tail.size()) {
                return size > 0;
            }
        }
        return false;
    };
    std::size_t at = 0;
    while (at < tail.size() && !fills_the_tail(at)) {
        ++at;
    }
    return first + as_offset(at);
}

std::string ds64_sizes(std::int64_t file_bytes, std::int64_t sample_bytes, std::int64_t frames) {
    return as_little(file_bytes - 8, 8) + as_little(sample_bytes, 8) + as_little(frames, 8);
}

void repair(const Source& file, const Header& header, std::int64_t sample_bytes, Wave& wave) {
    const std::int64_t frames = header.is_pcm ? sample_bytes / header.block_bytes : 0;
    const std::int64_t size_field = header.start - 4;
    for (const Chunk& chunk : header.chunks) {
        if (chunk.name == "fact" && chunk.content.size >= 4 && header.is_pcm) {
            wave.repairs.push_back(
                overwrite(chunk.content.offset, as_little(std::min(frames, kLargestSize), 4)));
        }
    }
    if (header.ds64) {
        wave.repairs.push_back(
            overwrite(*header.ds64, ds64_sizes(file.size(), sample_bytes, frames)));
    } else if (file.size() <= kLargestSize) {
        wave.repairs.push_back(overwrite(4, as_little(file.size() - 8, 4)));
    } else {
        wave.endless = true;
    }
    const bool fits = !header.ds64 && !wave.endless;
    wave.repairs.push_back(overwrite(size_field, as_little(fits ? sample_bytes : kLargestSize, 4)));
    wave.true_header = wave.repairs;
    if (wave.endless) {  // EBU Tech 3306
        constexpr std::int64_t kDs64Bytes = 28;
        const std::string sizes = ds64_sizes(file.size() + 8 + kDs64Bytes, sample_bytes, frames);
        wave.true_header.push_back({{0, 12},
                                    "RF64" + as_little(kLargestSize, 4) + "WAVEds64" +
                                        as_little(kDs64Bytes, 4) + sizes + as_little(0, 4)});
    }
}

std::vector<Chunk> all_chunks(const Source& file, const Header& header, Range samples) {
    std::vector<Chunk> chunks = header.chunks;
    const bool is_padded = samples.size % 2 == 1 && !is_chunk_name(file.at(samples.end(), 4));
    std::ranges::copy(chunks_from(file, samples.end() + (is_padded ? 1 : 0), kRiff),
                      std::back_inserter(chunks));
    return chunks;
}

/// From version 2, a bext chunk has five measures of loudness, where 0x7FFF means unknown.
Edit forget_loudness(const Source& file, Range bext) {
    constexpr std::int64_t kVersion = 346;
    constexpr std::int64_t kLoudness = 412;
    constexpr std::string_view kUnknown = "\xFF\x7F\xFF\x7F\xFF\x7F\xFF\x7F\xFF\x7F";
    const bool has_loudness = bext.size >= kLoudness + std::ssize(kUnknown) &&
                              little(file.at(bext.offset + kVersion, 2), 0, 2) >= 2;
    return overwrite(bext.offset + kLoudness, std::string(has_loudness ? kUnknown : ""));
}

}  // namespace

bool are_more_samples(std::string_view next, std::int64_t room) {
    const auto starts_something = [&](std::string_view at) {
        return at.starts_with("ID3") || at.starts_with("TAG") || at.starts_with("APET") ||
               (is_chunk_name(at.substr(0, 4)) && 8 + as_offset(little(at, 4, 4)) <= room);
    };
    // A byte may pad the samples to an even size.
    return std::ssize(next) >= kBytesThatTell && !starts_something(next) &&
           !(next[0] == '\0' && starts_something(next.substr(1)));
}

std::optional<Wave> inspect_wave(const Source& file) {
    const std::optional<Header> header = read_header(file);
    if (!header) {
        return std::nullopt;
    }
    Range samples{header->start, header->counted.value_or(file.size())};
    const std::int64_t beyond = file.size() - samples.end();
    if (beyond < -header->block_bytes && !header->has_stand_in()) {
        throw std::runtime_error(
            fmt::format("is truncated: it has {} of {} bytes", file.size(), samples.end()));
    }
    Wave wave{.declared_end = header->declared_end};
    if (beyond < 0 || (are_more_samples(file.at(samples.end(), kBytesThatTell), beyond) &&
                       end_of_uncounted(file, samples.end()) - samples.end() >= kBytesThatTell)) {
        const std::int64_t found = end_of_uncounted(file, samples.offset) - samples.offset;
        samples.size = found - found % header->block_bytes;
        repair(file, *header, samples.size, wave);
    }
    wave.samples = samples;
    wave.ambisonic = says_ambisonic(file, all_chunks(file, *header, samples));
    return wave;
}

std::optional<Wave> inspect_piped_wave(const Source& start) {
    const std::optional<Header> header = read_header(start);
    if (!header) {
        return std::nullopt;
    }
    Wave wave{.declared_end = header->declared_end,
              .ambisonic = says_ambisonic(start, header->chunks),
              .endless = true,
              .repairs = {overwrite(header->start - 4, as_little(kLargestSize, 4))}};
    if (header->ds64) {
        wave.repairs.push_back(overwrite(*header->ds64, ds64_sizes(8, 0, 0)));
    }
    if (!header->has_stand_in()) {
        wave.samples = {header->start, header->counted.value_or(0)};
    }
    return wave;
}

Edits renew_chunks(const Source& file) {
    Edits edits;
    std::vector<Chunk> chunks;
    const std::string magic = file.at(0, 4);
    const ChunkStyle& style = magic == "FORM" ? kAiff : magic == "caff" ? kCaf : kRiff;
    const std::optional<Header> header = read_header(file);
    if (const std::optional<Wave> wave = inspect_wave(file); header && wave && wave->samples) {
        edits = wave->true_header;
        chunks = all_chunks(file, *header, *wave->samples);
    } else if (&style != &kRiff) {
        chunks = chunks_from(file, style.first, style);
    }
    for (const auto& [name, offset, content] : chunks) {
        if (content.end() > file.size()) {
            continue;
        }
        if (name == "PEAK" || name == "peak" || name == "levl" || name == "MD5 " ||
            name == "rgad") {
            edits.push_back(overwrite(offset, style.filler));
            edits.push_back(overwrite(content.offset,
                                      std::string(std::min(content.size, kMostTextBytes), '\0')));
        } else if (name == "bext") {
            edits.push_back(forget_loudness(file, content));
        } else if (name == "id3 " || name == "ID3 ") {
            edits.push_back(
                overwrite(content.offset, renew_id3(file.at(content.offset, content.size))));
        }
    }
    std::erase_if(edits, [](const Edit& edit) { return edit.old.size == 0; });
    sort_by_offset(edits);
    return edits;
}

}  // namespace leeward::splice
