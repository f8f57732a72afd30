#include "splice/mp4_box.h"

#include <array>
#include <optional>
#include <utility>

namespace leeward::splice {
namespace {

/// A parent and its child, where the child holds only boxes. None holds its own kind, which bounds
/// the depth.
bool holds_boxes(std::string_view parent, std::string_view child) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kKnown{
        {{"moov", "trak"},
         {"moov", "mvex"},
         {"trak", "edts"},
         {"trak", "mdia"},
         {"mdia", "minf"},
         {"minf", "dinf"},
         {"minf", "stbl"},
         {"moof", "traf"}}};
    return std::ranges::count(kKnown, std::pair(parent, child)) > 0;
}

/// The box that starts with `header`, if it ends within `room`.
std::optional<TopBox> box_in(std::string_view header, Range room) {
    if (header.size() < 8) {
        return std::nullopt;
    }
    std::uint64_t size = big(header, 0, 4);
    TopBox box{std::string(header.substr(4, 4)), room, size == 1 ? 16 : 8, size == 0};
    if (size == 1 && header.size() >= 16) {
        size = big(header, 8, 8);
    }
    if (box.open_ended) {
        return box;
    }
    if (std::cmp_less(size, box.header_bytes) || std::cmp_greater(size, room.size)) {
        return std::nullopt;
    }
    box.range.size = as_offset(size);
    return box;
}

}  // namespace

void Box::open(std::size_t fields) {
    const std::string whole = std::exchange(body, std::string(slice(body, 0, fields)));
    std::string_view rest = std::string_view(whole).substr(fields);
    for (std::optional<TopBox> next;
         (next = box_in(rest, {0, std::ssize(rest)})) && !next->open_ended;
         rest.remove_prefix(next->range.size)) {
        const std::string_view content =
            rest.substr(0, next->range.size).substr(next->header_bytes);
        Box& child = children.emplace_back(Box{
            .type = next->type, .body = std::string(content), .wide = next->header_bytes == 16});
        if (holds_boxes(type, child.type)) {
            child.open();
        }
    }
    tail = rest;
}

std::string Box::printed() const {
    std::string content = body;
    for (const Box& child : children) {
        content += child.printed();
    }
    content += tail;
    return content.insert(0, box_header(type, content.size(), wide));
}

const Box* Box::find(std::string_view path) const {
    const auto child = std::ranges::find(children, path.substr(0, 4), &Box::type);
    if (child == children.end()) {
        return nullptr;
    }
    return path.size() > 4 ? child->find(path.substr(5)) : &*child;
}

Box* Box::find(std::string_view path) { return const_cast<Box*>(std::as_const(*this).find(path)); }

const Box& Box::at(std::string_view path) const {
    const Box* box = find(path);
    if (box == nullptr) {
        throw Malformed("it lacks the box " + std::string(path));
    }
    return *box;
}

Box& Box::at(std::string_view path) { return const_cast<Box&>(std::as_const(*this).at(path)); }

Box TopBox::read(const Source& file) const {
    Box box{.type = type,
            .body = file.at(range.offset + header_bytes, range.size - header_bytes),
            .wide = header_bytes == 16};
    if (type == "moov" || type == "moof" || type == "mfra") {
        box.open();
    }
    return box;
}

std::vector<TopBox> top_boxes(const Source& file, std::string_view last) {
    std::vector<TopBox> boxes;
    for (std::int64_t at = 0; boxes.empty() || boxes.back().type != last;
         at = boxes.back().range.end()) {
        const std::optional<TopBox> box = box_in(file.at(at, 16), {at, file.size() - at});
        if (!box) {
            break;
        }
        boxes.push_back(*box);
    }
    return boxes;
}

std::string box_header(std::string_view type, std::uint64_t body_bytes, bool wide) {
    if (wide || body_bytes + 8 > 0xFFFFFFFF) {
        return as_big(1, 4).append(type) + as_big(body_bytes + 16, 8);
    }
    return as_big(body_bytes + 8, 4).append(type);
}

}  // namespace leeward::splice
