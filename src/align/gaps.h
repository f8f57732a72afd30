#pragma once

#include "align/script_graph.h"

namespace leeward::aligning {

/// The paths that have left the script, of which only the best at each word matters. Costs are
/// relative to speech that the script lacks, so these paths wait for free, and are never pruned.
class Gaps {
public:
    struct Path {
        double cost;
        Index step;  ///< Its latest, in the search's history.
    };

    /// The script must outlive it. A path waits before its first word.
    explicit Gaps(const Script& script);

    /// Whether a path that leaves before `word` at this cost would be the best there.
    bool would_keep(Index word, double cost) const;
    void leave(Index word, Path path);
    /// The cheapest way back into the script before `word`, over any words between.
    Path way_back(Index word) const;
    /// Of the paths that wait before `word` or earlier.
    double least_cost(Index word) const { return paths_[best_up_to(word)].cost; }

    std::span<Path> paths() { return paths_; }

private:
    bool is_border(Index word) const;
    double leaving_cost(Index word) const;
    Index best_up_to(Index word) const;
    /// With the cost of going on to a word far ahead, less a constant.
    double rank(Index word) const;

    const Script& script_;
    std::vector<Path> paths_;
    std::vector<Index> best_;  ///< A Fenwick tree of the words with the least rank.
};

}  // namespace leeward::aligning
