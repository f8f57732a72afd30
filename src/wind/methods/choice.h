#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "dsp/interval.h"
#include "nnsc/learner.h"
#include "nnsc/separation.h"
#include "wind/method.h"

namespace leeward {

constexpr std::array<std::string_view, 5> kMethodNames{"net", "nnsc", "paper", "subtract",
                                                       "wiener"};

/// The limit for speech that a recogniser is to hear. What is left of the input covers artefacts.
constexpr float kAsrLimitDb = 20;

struct MethodOptions {
    /// One of kMethodNames. Empty means `net`, or `nnsc` if any of its options is set.
    std::string name;
    bool live = false;
    std::optional<nnsc::Dictionary> dictionary;
    /// With a dictionary, these must agree with it. Without, atoms are learned from synthetic wind.
    nnsc::LearningOptions learning;
    nnsc::SeparationOptions separation;
    std::uint64_t seed = 0;
    std::optional<std::vector<Interval>> speech;  ///< The oracle for `subtract`.
};

/// Throws std::invalid_argument if the options contradict each other.
std::shared_ptr<const Method> make_method(const MethodOptions& options);

}  // namespace leeward
