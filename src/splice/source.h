#pragma once

#include <algorithm>

#include "io/file.h"
#include "splice/bytes.h"

namespace leeward::splice {

/// The bytes of a file, or bytes in memory. It owns neither.
class Source {
public:
    explicit Source(const io::File& file) : file_(&file), size_(file.size()) {}
    explicit Source(std::string_view bytes) : bytes_(bytes), size_(std::ssize(bytes)) {}

    std::int64_t size() const { return size_; }

    /// Fewer than `count` at the end, and none from outside.
    std::string at(std::int64_t offset, std::int64_t count) const {
        if (offset < 0 || offset >= size_ || count <= 0) {
            return {};
        }
        std::string bytes(static_cast<std::size_t>(std::min(count, size_ - offset)), '\0');
        if (file_ != nullptr) {
            file_->read_at(offset, bytes);
        } else {
            bytes_.copy(bytes.data(), bytes.size(), static_cast<std::size_t>(offset));
        }
        return bytes;
    }

private:
    const io::File* file_ = nullptr;
    std::string_view bytes_;
    std::int64_t size_;
};

}  // namespace leeward::splice
