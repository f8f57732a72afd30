#include "io/whole_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace leeward::io {
namespace {

void for_each_piece(File& file, const std::function<void(std::string_view)>& take) {
    std::vector<char> piece(std::size_t{1} << 18U);
    for (std::size_t count = 0; (count = file.read(piece)) > 0;) {
        take({piece.data(), count});
    }
}

}  // namespace

std::string read_whole(const Path& path, std::size_t most_bytes) {
    const auto require_room = [&](std::size_t size) {
        if (size > most_bytes) {
            throw FileError(path,
                            fmt::format("is larger than the limit of {} MiB", most_bytes >> 20U));
        }
        return size;
    };
    File file = File::to_read(path);
    std::string bytes;
    bytes.reserve(require_room(static_cast<std::size_t>(file.size())));
    for_each_piece(file, [&](std::string_view piece) {
        require_room(bytes.size() + piece.size());
        bytes += piece;
    });
    return bytes;
}

void write_whole(PendingFile& file, std::string_view bytes) {
    File written = file.open();
    written.write(bytes);
    written.close();
    file.commit();
}

void copy_whole(const Path& source, const PendingFile& file, const Observer& observer) {
    File original = File::to_read(source);
    File copy = file.open();
    const auto size = static_cast<double>(original.size());
    double done = 0;
    for_each_piece(original, [&](std::string_view piece) {
        copy.write(piece);
        done += static_cast<double>(piece.size());
        observer.progress(done / std::max(size, done));
    });
    copy.close();
}

}  // namespace leeward::io
