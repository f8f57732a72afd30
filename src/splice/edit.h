#pragma once

#include <functional>
#include <vector>

#include "splice/spool.h"

namespace leeward::splice {

struct Range {
    std::int64_t offset = 0;
    std::int64_t size = 0;

    std::int64_t end() const { return offset + size; }
};

/// Some bytes of a file, and what takes their place: `bytes`, and then a range of a spool.
struct Edit {
    Range old;
    std::string bytes;
    const Spool* spool = nullptr;
    Range spooled;

    std::int64_t new_size() const { return std::ssize(bytes) + spooled.size; }
};

using Edits = std::vector<Edit>;

/// An edit that moves nothing.
inline Edit overwrite(std::int64_t offset, std::string bytes) {
    return {{offset, std::ssize(bytes)}, std::move(bytes)};
}

inline void append(Edits& edits, Edits more) {
    edits.insert(edits.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
}

void sort_by_offset(Edits& edits);

/// Where each byte of a file lies after some edits.
class Shifts {
public:
    /// The edits are in order.
    explicit Shifts(const Edits& edits);

    std::int64_t moved(std::int64_t offset) const;
    std::int64_t moved_size(Range range) const { return moved(range.end()) - moved(range.offset); }

private:
    std::vector<std::int64_t> ends_;
    std::vector<std::int64_t> growth_{0};  ///< Before each end, and after the last.
};

/// Copies a file from start to end, with edits on the way. So the copy can go down a pipe.
class Splicer {
public:
    using Write = std::function<void(std::string_view bytes)>;

    Splicer(const Source& original, Write write) : original_(original), write_(std::move(write)) {}

    /// Copies all that lies before the edit, and then makes it. Throws if that is behind.
    void apply(const Edit& edit);
    /// Copies the rest.
    void finish();

    /// From 0 to 1.
    double progress() const;

private:
    void copy_until(std::int64_t end);
    void add(std::string_view bytes);

    Source original_;
    Write write_;
    std::int64_t position_ = 0;
    std::string waiting_;
};

}  // namespace leeward::splice
