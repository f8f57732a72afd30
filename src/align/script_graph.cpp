#include "align/script_graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace leeward::aligning {
namespace {

constexpr float kPauseCost = 3;
constexpr float kOtherWayCost = 5;
constexpr float kAsideCost = 10;  ///< For its first word.
/// Past this, words have only their likeliest reading. Only a script of long numerals has so many.
constexpr std::size_t kMostArcsForOtherWays = 4000000;

struct ArcList {
    void add_way(const Way& way, Index word, float cost) {
        Index start = word;
        for (const std::span<const asr::Pronunciation>& spoken : way) {
            const Index end = &spoken == &way.back() ? word + 1 : nodes++;
            for (const asr::Pronunciation& phones : spoken) {
                Index from = start;
                for (const asr::Phone& phone : phones) {
                    const Index to = &phone == &phones.back() ? end : nodes++;
                    arcs.push_back({from, {to, word, from == word ? cost : 0, phone}});
                    from = to;
                }
            }
            if (end != word + 1) {
                arcs.push_back({end, {end, word, kPauseCost, asr::kSilence}});
            }
            start = end;
        }
    }

    Index nodes;
    std::vector<std::pair<Index, ScriptGraph::Arc>> arcs;  ///< With the node that each leaves.
};

}  // namespace

ScriptGraph::ScriptGraph(const Script& script, const Vocabulary& vocabulary) : first_phones_{0} {
    const auto count = static_cast<Index>(script.size());
    const std::vector<asr::Pronunciation> garbage{{asr::kGarbage}};
    ArcList list{.nodes = count + 1};
    for (Index word = 0; word <= count; ++word) {
        list.arcs.push_back({word, {word, word, kPauseCost, asr::kSilence}});
    }
    for (Index word = 0; word < count; ++word) {
        std::vector<Way> ways = vocabulary.ways(script, word);
        if (ways.empty() || list.arcs.size() > kMostArcsForOtherWays) {
            ways.resize(1, {garbage});
        }
        const bool opens_aside = script[word].is_aside && (word == 0 || !script[word - 1].is_aside);
        for (const Way& way : ways) {
            list.add_way(
                way, word,
                (&way == ways.data() ? 0 : kOtherWayCost) + (opens_aside ? kAsideCost : 0));
        }
        for (const std::span<const asr::Pronunciation> spoken : ways[0]) {
            phones_.insert(phones_.end(), spoken[0].begin(), spoken[0].end());
        }
        first_phones_.push_back(static_cast<Index>(phones_.size()));
    }
    first_arcs_.resize(list.nodes + 1);
    for (const auto& [from, arc] : list.arcs) {
        ++first_arcs_[from];
    }
    std::partial_sum(first_arcs_.begin(), first_arcs_.end(), first_arcs_.begin());
    arcs_.resize(list.arcs.size());
    for (const auto& [from, arc] : list.arcs) {
        arcs_[--first_arcs_[from]] = arc;
    }
}

}  // namespace leeward::aligning
