#include "wind/marks.h"

#include <algorithm>

namespace leeward {
namespace {

/// Label files round their times to microseconds.
constexpr double kRoundingSeconds = 1e-6;

std::vector<Interval> joined(std::vector<Interval> times) {
    std::ranges::sort(times, {}, &Interval::start);
    std::vector<Interval> apart;
    for (const Interval time : times) {
        if (!apart.empty() && time.start <= apart.back().end) {
            apart.back().end = std::max(apart.back().end, time.end);
        } else {
            apart.push_back(time);
        }
    }
    return apart;
}

}  // namespace

Marks::Marks(std::optional<std::vector<Interval>> only, std::vector<Interval> keep)
    : keep_(joined(std::move(keep))) {
    if (only) {
        only_ = joined(std::move(*only));
    }
}

bool Marks::allow(Interval time) const noexcept {
    time = {time.start + kRoundingSeconds, time.end - kRoundingSeconds};
    const auto first_to_end_after = [&](const std::vector<Interval>& times) {
        return std::ranges::upper_bound(times, time.start, {}, &Interval::end);
    };
    if (const auto kept = first_to_end_after(keep_);
        kept != keep_.end() && kept->start < time.end) {
        return false;
    }
    if (!only_) {
        return true;
    }
    const auto chosen = first_to_end_after(*only_);
    return chosen != only_->end() && chosen->start <= time.start && time.end <= chosen->end;
}

}  // namespace leeward
