#include "align/gaps.h"

#include <algorithm>
#include <limits>

namespace leeward::aligning {
namespace {

// In the units of the acoustic log-likelihoods.
constexpr double kLeavingCost = 20;
constexpr double kMidSentenceCost = 20;  ///< To leave there, and again to come back there.
constexpr double kUnsaidWordCost = 20;
constexpr double kJumpCost = 50;
/// For each word jumped. Of two like passages, the nearer wins.
constexpr double kDistanceCost = 0.002;
constexpr Index kLongestHop = 16;

}  // namespace

Gaps::Gaps(const Script& script)
    : script_(script),
      paths_(script.size() + 1, {std::numeric_limits<double>::infinity(), kNoIndex}),
      best_(paths_.size()) {
    paths_[0].cost = 0;
}

bool Gaps::is_border(Index word) const {
    return word == 0 || word == script_.size() ||
           script_[word].is_aside != script_[word - 1].is_aside;
}

double Gaps::leaving_cost(Index word) const {
    return is_border(word) ? 0
                           : kLeavingCost + (script_[word].starts_sentence ? 0 : kMidSentenceCost);
}

double Gaps::rank(Index word) const { return paths_[word].cost - kDistanceCost * word; }

bool Gaps::would_keep(Index word, double cost) const {
    return cost + leaving_cost(word) < paths_[word].cost;
}

void Gaps::leave(Index word, Path path) {
    paths_[word] = {path.cost + leaving_cost(word), path.step};
    for (Index i = word; i < best_.size(); i |= i + 1) {
        best_[i] = rank(word) < rank(best_[i]) ? word : best_[i];
    }
}

Index Gaps::best_up_to(Index word) const {
    Index best = 0;
    for (Index end = std::min(word + 1, static_cast<Index>(best_.size())); end > 0;
         end &= end - 1) {
        best = rank(best_[end - 1]) < rank(best) ? best_[end - 1] : best;
    }
    return best;
}

Gaps::Path Gaps::way_back(Index word) const {
    const Index far = best_up_to(word);
    Path best{paths_[far].cost + kJumpCost + kDistanceCost * (word - far), paths_[far].step};
    double unsaid = 0;
    for (Index from = word; unsaid < kJumpCost && from + kLongestHop > word; --from) {
        if (paths_[from].cost + unsaid < best.cost) {
            best = {paths_[from].cost + unsaid, paths_[from].step};
        }
        if (from == 0) {
            break;
        }
        unsaid += script_[from - 1].is_aside ? 0 : kUnsaidWordCost;
    }
    best.cost += is_border(word) || script_[word].starts_sentence ? 0 : kMidSentenceCost;
    return best;
}

}  // namespace leeward::aligning
