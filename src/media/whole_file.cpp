#include "media/whole_file.h"

#include <fmt/core.h>

#include <array>

#include "media/ffmpeg.h"

namespace leeward::media {

std::string read_whole(const Path& path, std::size_t most_bytes) {
    const Owned<AVIOContext> io = open_io(path, AVIO_FLAG_READ, path);
    std::string bytes;
    std::array<unsigned char, 65536> piece{};
    for (int count = 0; (count = avio_read(io.get(), piece.data(), piece.size())) != AVERROR_EOF;) {
        bytes.append(piece.begin(), piece.begin() + check(count, path, "cannot be read"));
        if (bytes.size() > most_bytes) {
            throw FileError(path,
                            fmt::format("is larger than the limit of {} MiB", most_bytes >> 20U));
        }
    }
    return bytes;
}

void write_whole(PendingFile& file, std::string_view bytes) {
    Owned<AVIOContext> io = open_io(file.scratch(), AVIO_FLAG_WRITE, file.path());
    avio_write(io.get(), reinterpret_cast<const unsigned char*>(bytes.data()),
               static_cast<int>(bytes.size()));
    close_io(std::move(io), file.path());
    file.commit();
}

}  // namespace leeward::media
