#pragma once

namespace leeward {

/// In seconds.
struct Interval {
    double start = 0;
    double end = 0;
};

}  // namespace leeward
