#pragma once

#include "splice/source.h"

namespace leeward::splice {

/// A track's new packets, which wait on the disk until all of them are known.
class Spool {
public:
    struct Entry {
        std::int64_t offset = 0;  ///< Among the bytes of all the packets.
        std::int64_t size = 0;
        std::int64_t time = 0;  ///< This and the rest are in samples.
        std::int64_t duration = 0;
        std::int64_t padding = 0;  ///< At its end, for a decoder to drop.
    };

    /// Takes two empty temporary files.
    Spool(io::File bytes, io::File entries)
        : bytes_(std::move(bytes)), entries_(std::move(entries)) {}

    void add(std::string_view packet, std::int64_t time, std::int64_t duration,
             std::int64_t padding = 0) {
        const Entry entry{size_, std::ssize(packet), time, duration, padding};
        bytes_.write(packet);
        entries_.write({reinterpret_cast<const char*>(&entry), sizeof entry});
        size_ += entry.size;
        ++count_;
    }

    std::int64_t count() const { return count_; }
    Entry operator[](std::int64_t number) const {
        Entry entry;
        entries_.read_at(number * static_cast<std::int64_t>(sizeof entry),
                         {reinterpret_cast<char*>(&entry), sizeof entry});
        return entry;
    }

    /// Of all the packets, end to end.
    std::int64_t size() const { return size_; }
    std::string bytes(std::int64_t offset, std::int64_t count) const {
        return bytes_.bytes_at(offset, count);
    }

private:
    io::File bytes_;
    io::File entries_;
    std::int64_t size_ = 0;
    std::int64_t count_ = 0;
};

}  // namespace leeward::splice
