#include "io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace leeward::io {
namespace {

constexpr const char* kUnreadable = "cannot be read";
constexpr const char* kUnwritable = "cannot be written";

/// The count that a system call returns. It is made again if a signal cuts it short.
template <class Call>
std::size_t transferred(const Path& name, const char* failure, Call call) {
    for (;;) {
        if (const ssize_t count = call(); count >= 0) {
            return static_cast<std::size_t>(count);
        }
        if (errno != EINTR) {
            throw system_failure(name, failure);
        }
    }
}

}  // namespace

File::File(int descriptor, Path name, const char* failure)
    : descriptor_(descriptor), name_(std::move(name)) {
    if (descriptor_ < 0) {
        throw system_failure(name_, failure);
    }
}

File File::to_read(const Path& path) {
    return {is_standard_stream(path) ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC),
            path, "cannot be opened"};
}

File File::to_write(const Path& path, const Path& name) {
    return {is_standard_stream(path) ? dup(STDOUT_FILENO)
                                     : open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC),
            name, kUnwritable};
}

File File::temporary(const Path& folder, const Path& name) {
#ifdef __linux__  // no portable call makes a file that never has a name
    if (const int nameless = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
        nameless >= 0) {
        return {nameless, name, kUnwritable};
    }
#endif
    // If a kill comes between these two calls, the ending marks what is left as ours.
    std::string pattern = (folder / ".XXXXXX").string().append(kScratchExtension);
    File file(mkostemps(pattern.data(), kScratchExtension.size(), O_CLOEXEC), name, kUnwritable);
    unlink(pattern.c_str());
    return file;
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

std::int64_t File::size() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0) {
        throw system_failure(name_, kUnreadable);
    }
    return S_ISREG(status.st_mode) ? status.st_size : 0;
}

// NOLINTBEGIN(readability-make-member-function-const): they change the file
std::size_t File::read(std::span<char> bytes) {
    return transferred(name_, kUnreadable,
                       [&] { return ::read(descriptor_, bytes.data(), bytes.size()); });
}

void File::write(std::string_view bytes) {
    while (!bytes.empty()) {
        bytes.remove_prefix(transferred(
            name_, kUnwritable, [&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
    }
}

void File::write_at(std::int64_t offset, std::string_view bytes) {
    for (const std::int64_t end = offset + std::ssize(bytes); !bytes.empty();) {
        bytes.remove_prefix(transferred(name_, kUnwritable, [&] {
            return pwrite(descriptor_, bytes.data(), bytes.size(), end - std::ssize(bytes));
        }));
    }
}
// NOLINTEND(readability-make-member-function-const)

void File::read_at(std::int64_t offset, std::span<char> bytes) const {
    for (const std::int64_t end = offset + std::ssize(bytes); !bytes.empty();) {
        const std::size_t count = transferred(name_, kUnreadable, [&] {
            return pread(descriptor_, bytes.data(), bytes.size(), end - std::ssize(bytes));
        });
        if (count == 0) {
            throw FileError(name_, "is truncated");
        }
        bytes = bytes.subspan(count);
    }
}

std::string File::bytes_at(std::int64_t offset, std::int64_t count) const {
    const std::int64_t available = offset < 0 ? 0 : std::min(count, size() - offset);
    std::string bytes(static_cast<std::size_t>(std::max<std::int64_t>(available, 0)), '\0');
    read_at(offset, bytes);
    return bytes;
}

void File::close() {
    if (::close(std::exchange(descriptor_, -1)) != 0) {
        throw system_failure(name_, kUnwritable);
    }
}

}  // namespace leeward::io
