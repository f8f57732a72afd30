#include "splice/edit.h"

namespace leeward::splice {
namespace {

constexpr std::int64_t kPieceBytes = 1 << 18;

}  // namespace

void sort_by_offset(Edits& edits) {
    std::ranges::sort(edits, {}, [](const Edit& edit) { return edit.old.offset; });
}

Shifts::Shifts(const Edits& edits) {
    for (const Edit& edit : edits) {
        if (!ends_.empty() && edit.old.offset < ends_.back()) {
            throw Malformed("its parts overlap");
        }
        ends_.push_back(edit.old.end());
        growth_.push_back(growth_.back() + edit.new_size() - edit.old.size);
    }
}

std::int64_t Shifts::moved(std::int64_t offset) const {
    const auto passed = std::ranges::upper_bound(ends_, offset) - ends_.begin();
    return offset + growth_[static_cast<std::size_t>(passed)];
}

void Splicer::apply(const Edit& edit) {
    if (edit.old.offset < position_ || edit.old.size < 0 || edit.old.end() > original_.size()) {
        throw Malformed("its parts overlap, or lie outside it");
    }
    copy_until(edit.old.offset);
    add(edit.bytes);
    for (std::int64_t at = edit.spooled.offset; at < edit.spooled.end(); at += kPieceBytes) {
        add(edit.spool->bytes(at, std::min(kPieceBytes, edit.spooled.end() - at)));
    }
    position_ = edit.old.end();
}

void Splicer::finish() {
    copy_until(original_.size());
    write_(waiting_);
    waiting_.clear();
}

double Splicer::progress() const {
    return static_cast<double>(position_) / static_cast<double>(original_.size() + 1);
}

void Splicer::copy_until(std::int64_t end) {
    while (position_ < end) {
        const std::int64_t count = std::min(kPieceBytes, end - position_);
        add(original_.at(position_, count));
        position_ += count;
    }
}

void Splicer::add(std::string_view bytes) {
    if (std::ssize(waiting_) + std::ssize(bytes) >= kPieceBytes) {
        write_(waiting_);
        write_(bytes);
        waiting_.clear();
    } else {
        waiting_ += bytes;
    }
}

}  // namespace leeward::splice
