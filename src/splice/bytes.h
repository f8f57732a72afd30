#pragma once

// Numbers in strings of bytes. Every access is checked, since the bytes come from files.

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace leeward::splice {

/// Its message goes after the file's name.
class Malformed : public std::runtime_error {
public:
    explicit Malformed(const std::string& what) : std::runtime_error("is damaged: " + what) {}
};

inline std::string_view slice(std::string_view bytes, std::size_t at, std::size_t count) {
    if (at > bytes.size() || count > bytes.size() - at) {
        throw Malformed("a header is cut short");
    }
    return bytes.substr(at, count);
}

/// The big-endian number in `count` bytes, up to 8.
inline std::uint64_t big(std::string_view bytes, std::size_t at, std::size_t count) {
    std::uint64_t value = 0;
    for (const unsigned char byte : slice(bytes, at, count)) {
        value = value << 8U | byte;
    }
    return value;
}

inline std::uint64_t little(std::string_view bytes, std::size_t at, std::size_t count) {
    const std::string_view field = slice(bytes, at, count);
    return big(std::string(field.rbegin(), field.rend()), 0, count);
}

inline std::string as_little(std::uint64_t value, std::size_t count) {
    std::string bytes;
    for (; bytes.size() < count; value >>= 8U) {
        bytes += static_cast<char>(value);
    }
    if (value != 0) {
        throw std::runtime_error("would grow too large for its format's tables");
    }
    return bytes;
}

inline std::string as_big(std::uint64_t value, std::size_t count) {
    const std::string bytes = as_little(value, count);
    return {bytes.rbegin(), bytes.rend()};
}

inline void set_big(std::string& bytes, std::size_t at, std::size_t count, std::uint64_t value) {
    slice(bytes, at, count);
    bytes.replace(at, count, as_big(value, count));
}

/// A size or a place in a file. A few of them can be added without overflow.
inline std::int64_t as_offset(std::uint64_t value) {
    if (value >> 56U != 0) {
        throw Malformed("a size in it is absurd");
    }
    return static_cast<std::int64_t>(value);
}

/// Reads big-endian fields in turn.
class Fields {
public:
    explicit Fields(std::string_view bytes, std::size_t at = 0) : bytes_(bytes), at_(at) {}

    std::uint64_t next(std::size_t count) {
        at_ += count;
        return big(bytes_, at_ - count, count);
    }
    std::size_t at() const { return at_; }

private:
    std::string_view bytes_;
    std::size_t at_;
};

}  // namespace leeward::splice
