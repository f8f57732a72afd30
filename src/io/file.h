#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/file_error.h"

namespace leeward::io {

/// Ends the hidden name of each file that is not whole.
constexpr std::string_view kScratchExtension = ".leeward-partial";

/// An open file or pipe, without a buffer. Every failure is a FileError.
class File {
public:
    static File to_read(const Path& path);
    /// Empties `path`. Errors speak of `name`.
    static File to_write(const Path& path, const Path& name);
    /// A file without a name, which is gone when the process ends, however it ends.
    static File temporary(const Path& folder, const Path& name);

    File(File&& other) noexcept;
    File& operator=(File&&) = delete;
    ~File();

    const Path& name() const { return name_; }
    /// In bytes; 0 for a pipe.
    std::int64_t size() const;

    /// Returns how many bytes came: none only at the end.
    std::size_t read(std::span<char> bytes);
    /// Throws if the file ends first.
    void read_at(std::int64_t offset, std::span<char> bytes) const;
    /// Fewer than `count` where the file ends first.
    std::string bytes_at(std::int64_t offset, std::int64_t count) const;

    void write(std::string_view bytes);
    void write_at(std::int64_t offset, std::string_view bytes);
    /// Some disks tell of a failed write only now.
    void close();

private:
    File(int descriptor, Path name, const char* failure);

    int descriptor_;
    Path name_;
};

}  // namespace leeward::io
