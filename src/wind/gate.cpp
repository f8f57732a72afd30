#include "wind/gate.h"

#include <algorithm>
#include <cmath>

namespace leeward {
namespace {

constexpr float kUsualThreshold = 0;
constexpr float kLiveOpening = 4;
constexpr float kLookAheadOpening = 16;
/// With these two, the gate closes 0.6 s after a long gust, at the soonest.
constexpr float kMostEvidence = 30;
constexpr float kMostAgainst = 1;

}  // namespace

float Gate::threshold(float sensitivity) {
    return kUsualThreshold - 2 * std::log(sensitivity / (1 - sensitivity));
}

bool Gate::next(float excess) noexcept {
    evidence_ = std::clamp(evidence_ + std::max(excess, -kMostAgainst), 0.0F, kMostEvidence);
    open_ = open_ ? evidence_ > 0 : evidence_ >= (looks_ahead_ ? kLookAheadOpening : kLiveOpening);
    return open_;
}

}  // namespace leeward
