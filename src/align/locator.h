#pragma once

#include "align/listener.h"

namespace leeward::aligning {

/// Words that may start within some frames.
struct Landmark {
    Index first_frame;
    Index end_frame;
    Index first_word;
    Index end_word;
};

/// Finds where in a script some heard phones may lie, however far that is from the last place. They
/// share many runs of three phones with it there, at about the same offset.
class Locator {
public:
    /// The graph must outlive it.
    explicit Locator(const ScriptGraph& graph);

    /// For the first `count` phones; the rest are those that follow. Of a run that the script has
    /// very often, only the places from `near_word` on are tried.
    std::vector<Landmark> locate(std::span<const HeardPhone> phones, std::size_t count,
                                 Index near_word) const;

private:
    /// Where the first phone would be among the script's.
    std::vector<std::ptrdiff_t> offsets(std::span<const HeardPhone> phones, Index near_word) const;
    Index word_at(std::ptrdiff_t phone) const;

    const ScriptGraph& graph_;
    std::vector<std::pair<Index, Index>> runs_;  ///< Each run of three, and its place. Sorted.
};

}  // namespace leeward::aligning
