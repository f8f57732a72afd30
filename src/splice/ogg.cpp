#include "splice/ogg.h"

#include <ogg/ogg.h>

#include <memory>

#include "splice/flac.h"
#include "splice/tags.h"

namespace leeward::splice {
namespace {

constexpr std::size_t kPageHeaderBytes = 27;

/// The header of the page there, with its table of segments, and its body. Nothing if there is
/// none.
std::pair<std::string, Range> page_at(const Source& file, std::int64_t at) {
    std::string header = file.at(at, kPageHeaderBytes + 255);
    if (!header.starts_with("OggS")) {
        return {};
    }
    const std::size_t size =
        kPageHeaderBytes + (header.size() < kPageHeaderBytes ? 0 : big(header, 26, 1));
    Range body{at + as_offset(size)};
    header.resize(size);
    for (const unsigned char bytes : std::string_view(header).substr(kPageHeaderBytes)) {
        body.size += bytes;
    }
    if (body.end() > file.size()) {
        throw std::runtime_error("is truncated: its last page is incomplete");
    }
    return {std::move(header), body};
}

/// Packs packets into pages, and takes them out.
class Stream {
public:
    explicit Stream(int serial) {
        if (ogg_stream_init(&state_, serial) != 0) {
            throw std::bad_alloc();
        }
    }
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream() { ogg_stream_clear(&state_); }

    ogg_stream_state* get() { return &state_; }

private:
    ogg_stream_state state_{};
};

unsigned char* as_unsigned(std::string& bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
}

bool are_all_headers(const std::vector<std::string>& packets) {
    if (packets.size() < 2) {
        return false;
    }
    if (packets[0].starts_with("\177FLAC")) {  // each is a metadata block, which says if it is last
        return (big(packets.back(), 0, 1) & 0x80U) != 0;
    }
    return packets.size() == (packets[0].starts_with("OpusHead") ? 2 : 3);
}

std::vector<std::string> read_headers(const Source& file, std::int64_t at, int serial) {
    Stream stream(serial);
    std::vector<std::string> headers;
    while (!are_all_headers(headers)) {
        if (ogg_packet packet{}; ogg_stream_packetout(stream.get(), &packet) == 1) {
            headers.emplace_back(reinterpret_cast<const char*>(packet.packet), packet.bytes);
            continue;
        }
        auto [header, range] = page_at(file, at);
        std::string body = file.at(range.offset, range.size);
        ogg_page page{as_unsigned(header), std::ssize(header), as_unsigned(body), std::ssize(body)};
        if (header.empty() || ogg_stream_pagein(stream.get(), &page) != 0) {
            throw Malformed("its headers are incomplete");
        }
        at = range.end();
    }
    return headers;
}

/// Vorbis's three headers come as one string, after the sizes of two in Xiph's lacing.
std::pair<std::string_view, std::string_view> identification_and_setup(std::string_view config) {
    Fields fields(config, 1);
    const auto next_size = [&] {
        std::size_t size = 0;
        for (std::size_t part = 255; part == 255; size += part) {
            part = fields.next(1);
        }
        return size;
    };
    const std::size_t identification = next_size();
    const std::size_t comment = next_size();
    const std::size_t setup = slice(config, 0, fields.at() + identification + comment).size();
    return {config.substr(fields.at(), identification), config.substr(setup)};
}

/// Returns the samples by which a granule position is ahead of the sound.
std::int64_t renew_headers(std::vector<std::string>& headers, std::string_view config,
                           const Spool& packets) {
    const auto renew_after = [&](std::size_t magic) {
        const std::string start(slice(headers[1], 0, magic));
        headers[1] = start + renew_comment(std::string_view(headers[1]).substr(magic));
    };
    if (headers[0].starts_with("OpusHead")) {
        const std::string first_rate(slice(headers[0], 12, 4));
        headers[0] = std::string(slice(config, 0, 12)).append(first_rate).append(config.substr(16));
        renew_after(8);
        return as_offset(little(config, 10, 2));
    }
    if (headers[0].starts_with("\177FLAC")) {
        constexpr std::size_t kMappingBytes = 13;
        const std::string mapping(slice(headers[0], 0, kMappingBytes));
        headers[0].erase(0, kMappingBytes);
        for (std::string& block : headers) {
            block = renew_flac_block(block, config, packets);
        }
        headers[0].insert(0, mapping);
        return 0;
    }
    std::tie(headers[0], headers[2]) = identification_and_setup(config);
    renew_after(7);
    return 0;
}

}  // namespace

OggPages find_ogg_pages(const Source& file) {
    OggPages pages{{between_tags(file).offset, 0}, 0, 0, 0};
    for (;;) {
        const auto [header, body] = page_at(file, pages.range.end());
        if (header.empty()) {
            const bool goes_on =
                pages.streams > 0 &&
                file.at(pages.range.end(), 1 << 20).find("OggS") != std::string::npos;
            pages.streams += goes_on ? 1 : 0;
            return pages;
        }
        pages.streams += (big(header, 5, 1) & 2U) != 0 ? 1 : 0;
        pages.last_granule = static_cast<std::int64_t>(little(header, 6, 8));
        pages.timed += pages.last_granule > 0 ? 1 : 0;
        pages.range.size = body.end() - pages.range.offset;
    }
}

void splice_ogg(const Source& file, std::string_view config, const Spool& packets,
                Splicer& splicer) {
    const OggPages pages = find_ogg_pages(file);
    const Range old = pages.range;
    const auto serial = static_cast<int>(little(file.at(old.offset, kPageHeaderBytes), 14, 4));
    std::vector<std::string> headers = read_headers(file, old.offset, serial);
    const std::int64_t lead = renew_headers(headers, config, packets);

    splicer.apply({old});
    Stream stream(serial);
    const auto add = [&](std::string bytes, std::int64_t granule, bool ends_page,
                         bool ends_stream) {
        ogg_packet packet{.packet = as_unsigned(bytes),
                          .bytes = std::ssize(bytes),
                          .e_o_s = ends_stream ? 1 : 0,
                          .granulepos = granule};
        ogg_stream_packetin(stream.get(), &packet);
        const auto next_page = ends_page ? ogg_stream_flush : ogg_stream_pageout;
        for (ogg_page page{}; next_page(stream.get(), &page) != 0;) {
            std::string whole(reinterpret_cast<const char*>(page.header), page.header_len);
            whole.append(reinterpret_cast<const char*>(page.body), page.body_len);
            splicer.apply({{old.end(), 0}, std::move(whole)});
        }
    };
    for (const std::string& header : headers) {
        add(header, 0, true, false);
    }
    for (std::int64_t i = 0; i < packets.count(); ++i) {
        const Spool::Entry entry = packets[i];
        const bool last = i + 1 == packets.count();
        std::int64_t granule = entry.time + entry.duration + lead;
        // FFmpeg may misjudge the end of a short Vorbis stream by a little. The old page knows.
        if (last && headers[0].starts_with("\1vorbis") && pages.last_granule > entry.time &&
            pages.last_granule <= granule + entry.padding) {
            granule = pages.last_granule;
        }
        // Readers place the start by the first page, so it must not be the one that cuts the end.
        add(packets.bytes(entry.offset, entry.size), granule, last || i + 2 == packets.count(),
            last);
    }
}

}  // namespace leeward::splice
