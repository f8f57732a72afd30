#include "io/path.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

namespace leeward::io {

bool is_standard_output(const Path& path) {
    struct stat named {};
    struct stat standard {};
    return is_standard_stream(path) ||
           (stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
            !S_ISCHR(named.st_mode) && named.st_dev == standard.st_dev &&
            named.st_ino == standard.st_ino);
}

bool is_folder(const Path& path) {
    std::error_code unreadable;
    return !is_standard_stream(path) && std::filesystem::is_directory(path, unreadable);
}

bool is_sized_file(const Path& path) {
    std::error_code unreadable;
    return !is_standard_stream(path) && std::filesystem::is_regular_file(path, unreadable);
}

std::string extension_of(const Path& path) {
    std::string extension = path.extension().string();
    std::ranges::transform(extension, extension.begin(),
                           [](unsigned char c) { return std::tolower(c); });
    return extension;
}

Path resolved(const Path& path) {
    const Path absolute = std::filesystem::absolute(path);
    std::error_code unreadable;
    const Path followed = std::filesystem::weakly_canonical(absolute, unreadable);
    return ((unreadable ? absolute.lexically_normal() : followed) / "").parent_path();
}

}  // namespace leeward::io
