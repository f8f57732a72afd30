#include "media/container_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace leeward::media {
namespace {

/// Whether more samples follow those that a WAV's header counts, as when a recorder loses power or
/// passes 4 GiB. Other things that may follow are chunks and tags, which start with a name.
bool has_uncounted_samples(AVIOContext& io, std::int64_t size) {
    std::int64_t end = 12;
    for (std::uint32_t name = 0; name != MKTAG('d', 'a', 't', 'a');) {
        if (end + 8 > size || avio_seek(&io, end, SEEK_SET) < 0) {
            return false;
        }
        name = avio_rl32(&io);
        const std::int64_t length = avio_rl32(&io);
        end += 8 + length + (name == MKTAG('d', 'a', 't', 'a') ? 0 : length % 2);
    }
    std::array<char, 9> next{};
    avio_seek(&io, end, SEEK_SET);
    avio_read(&io, reinterpret_cast<unsigned char*>(next.data()), next.size());
    const auto starts_something = [&](const char* at) {
        const std::string_view name(at, 4);
        return name.starts_with("ID3") || name.starts_with("TAG") || name == "APET" ||
               (std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= 'z'; }) &&
                end + 8 + AV_RL32(at + 4) <= size);
    };
    return end + 64 < size && !starts_something(next.data()) &&
           !(end % 2 == 1 && starts_something(next.data() + 1));
}

Wave check_wave(AVIOContext& io, std::int64_t declared, std::int64_t size, const Path& path) {
    constexpr std::int64_t kSoxStandIn = 0x7FFFF000;
    if (size > 0 && std::abs(declared + 8 - size) <= 64) {
        return Wave::kSized;
    }
    if (declared <= 36 || declared >= 0xFFFFFF00 || std::abs(declared - kSoxStandIn) <= 8192 ||
        (declared < size && has_uncounted_samples(io, size))) {
        return Wave::kRunsToTheEnd;
    }
    if (size > 0 && declared > size) {
        throw FileError(path,
                        fmt::format("is truncated: it has {} of {} bytes", size, declared + 8));
    }
    return Wave::kSized;
}

/// RFC 3533, section 6. Many recorders never mark a last page, so only a page that is cut counts.
void check_ogg(AVIOContext& io, std::int64_t size, const Path& path) {
    constexpr std::size_t kHeaderBytes = 27;
    std::string tail(static_cast<std::size_t>(std::min<std::int64_t>(size, 65536)), '\0');
    avio_seek(&io, size - std::ssize(tail), SEEK_SET);
    avio_read(&io, reinterpret_cast<unsigned char*>(tail.data()), static_cast<int>(tail.size()));
    const std::size_t start = tail.rfind(std::string_view("OggS\0", 5));
    if (start == std::string::npos) {
        return;
    }
    const std::string_view page = std::string_view(tail).substr(start);
    std::size_t length = kHeaderBytes;
    if (page.size() >= kHeaderBytes) {
        const std::size_t segments = static_cast<unsigned char>(page[kHeaderBytes - 1]);
        length += segments;
        for (const unsigned char bytes : page.substr(kHeaderBytes, segments)) {
            length += bytes;
        }
    }
    if (length > page.size()) {
        throw FileError(path, "is truncated: its last page is incomplete");
    }
}

}  // namespace

Wave check_container(AVIOContext& io, std::int64_t size, const Path& path) {
    const std::uint32_t magic = avio_rl32(&io);
    const std::int64_t declared = avio_rl32(&io);
    Wave wave = Wave::kNone;
    if (magic == MKTAG('R', 'I', 'F', 'F') && avio_rl32(&io) == MKTAG('W', 'A', 'V', 'E')) {
        wave = check_wave(io, declared, size, path);
    } else if (magic == MKTAG('O', 'g', 'g', 'S') && size > 0) {
        check_ogg(io, size, path);
    }
    check(static_cast<int>(avio_seek(&io, 0, SEEK_SET)), path, "cannot be read");
    return wave;
}

}  // namespace leeward::media
