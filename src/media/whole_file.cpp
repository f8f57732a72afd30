#include "media/whole_file.h"

#include <fmt/core.h>

#include <array>

#include "media/ffmpeg.h"
#include "media/folder.h"

namespace leeward::media {

std::string read_whole(const Path& path, std::size_t most_bytes) {
    const Owned<AVIOContext> io = open_io(path, AVIO_FLAG_READ, path);
    const auto require_room = [&](std::size_t size) {
        if (size > most_bytes) {
            throw FileError(path,
                            fmt::format("is larger than the limit of {} MiB", most_bytes >> 20U));
        }
        return size;
    };
    std::string bytes;
    if (is_sized_file(path)) {
        bytes.reserve(require_room(file_size(path)));
    }
    std::array<char, 65536> piece{};
    for (int count = 0; (count = avio_read(io.get(), reinterpret_cast<unsigned char*>(piece.data()),
                                           piece.size())) != AVERROR_EOF;) {
        const auto size = static_cast<std::size_t>(check(count, path, "cannot be read"));
        require_room(bytes.size() + size);
        bytes.append(piece.data(), size);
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
