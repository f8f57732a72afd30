#include "wind/gate.h"

#include <algorithm>
#include <cmath>

namespace leeward {
namespace {

/// In logits, and their sums over frames.
struct Tuning {
    float doubt;  ///< Taken off each frame's evidence.
    /// A live stream that starts in a gust must not wait, so it has a head start (Lucas and
    /// Crosier).
    float start;
    float opening;
    float most_against;  ///< In one frame. With kMostEvidence, it sets how long a lull may last.
};

constexpr Tuning kLive{.doubt = 2, .start = 6, .opening = 6, .most_against = 0.9F};
constexpr Tuning kLookAhead{.doubt = 1.25F, .start = 0, .opening = 16, .most_against = 1};
constexpr float kMostEvidence = 30;

}  // namespace

Gate::Gate(bool looks_ahead)
    : looks_ahead_(looks_ahead), evidence_((looks_ahead ? kLookAhead : kLive).start) {}

float Gate::threshold(float sensitivity) { return -2 * std::log(sensitivity / (1 - sensitivity)); }

float Gate::doubt() const { return (looks_ahead_ ? kLookAhead : kLive).doubt; }

bool Gate::next(float excess) noexcept {
    const Tuning& tuning = looks_ahead_ ? kLookAhead : kLive;
    evidence_ = std::clamp(evidence_ + std::max(excess - tuning.doubt, -tuning.most_against), 0.0F,
                           kMostEvidence);
    open_ = open_ ? evidence_ > 0 : evidence_ >= tuning.opening;
    return open_;
}

}  // namespace leeward
