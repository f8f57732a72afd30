#pragma once

#include <optional>
#include <vector>

#include "dsp/interval.h"

namespace leeward {

/// The user's last word on when to clean, over whatever the gate says.
class Marks {
public:
    Marks() = default;
    /// With `only`, those times are cleaned and no others. Those of `keep` never are.
    Marks(std::optional<std::vector<Interval>> only, std::vector<Interval> keep);

    bool overrule_the_gate() const { return only_.has_value(); }
    /// Whether a frame over this time may change it.
    bool allow(Interval time) const noexcept;

private:
    // In order, and apart.
    std::optional<std::vector<Interval>> only_;
    std::vector<Interval> keep_;
};

}  // namespace leeward
