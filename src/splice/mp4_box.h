#pragma once

// The boxes of MP4 and QuickTime files. ISO 14496-12.

#include <vector>

#include "splice/edit.h"

namespace leeward::splice {

/// Parsing one and printing it gives the same bytes.
struct Box {
    std::string type;
    std::string
        body;  ///< All that follows the header; or, once it is opened, what precedes the children.
    std::vector<Box> children;
    std::string tail;   ///< What follows the children, and is no box.
    bool wide = false;  ///< Its size has 64 bits.

    /// Parses the body, from `fields` bytes on, as children. Those that are known to hold only
    /// boxes are opened in turn.
    void open(std::size_t fields = 0);
    std::string printed() const;

    /// By a path of types, such as "mdia/minf". Null if there is none.
    const Box* find(std::string_view path) const;
    Box* find(std::string_view path);
    /// Throws if there is none.
    const Box& at(std::string_view path) const;
    Box& at(std::string_view path);

    std::uint64_t version() const { return big(body, 0, 1); }
    std::uint64_t flags() const { return big(body, 1, 3); }
    /// The bytes in a time or an offset, in the boxes where version 1 widens those.
    std::size_t width() const { return version() == 1 ? 8 : 4; }
};

/// A box at the top of a file, which may be too large to read.
struct TopBox {
    std::string type;
    Range range;
    std::int64_t header_bytes;
    bool open_ended;  ///< Its size is 0, which stands for the rest of the file.

    Box read(const Source& file) const;
};

/// Up to the first of type `last`, or else to what is no box.
std::vector<TopBox> top_boxes(const Source& file, std::string_view last = {});

/// For a box with that many bytes after it.
std::string box_header(std::string_view type, std::uint64_t body_bytes, bool wide);

}  // namespace leeward::splice
