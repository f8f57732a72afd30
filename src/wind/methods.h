#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "nnsc/learner.h"
#include "nnsc/separation.h"
#include "wind/method.h"

namespace leeward {

constexpr std::array<std::string_view, 3> kMethodNames{"net", "nnsc", "paper"};

struct MethodOptions {
    /// One of kMethodNames. Empty means `net`, or `nnsc` if any of its options is set.
    std::string name;
    bool live = false;
    std::optional<nnsc::Dictionary> dictionary;
    /// With a dictionary, these must agree with it. Without, atoms are learned from synthetic wind.
    nnsc::LearningOptions learning;
    nnsc::SeparationOptions separation;
    std::uint64_t seed = 0;
};

/// Throws std::invalid_argument if the options contradict each other.
std::shared_ptr<const Method> make_method(const MethodOptions& options);

}  // namespace leeward
