#include "asr/search_graph.h"

#include <algorithm>
#include <cmath>

namespace leeward::asr {
namespace {

constexpr std::int32_t kEnd = -3;

}  // namespace

std::size_t SearchGraph::Hash::operator()(const Key& key) const noexcept {
    const std::uint64_t rest =
        std::uint64_t{key.state} << 48U | std::uint64_t{key.middle} << 32U |
        (key.phone * 4U + key.position + 1024U * static_cast<std::uint32_t>(key.label));
    return key.node * 0x9E3779B97F4A7C15 + rest;
}

SearchGraph::SearchGraph(const Hmm& hmm, const Grammar& grammar) : hmm_(hmm), grammar_(grammar) {
    for (const float stay : hmm.stay) {
        stay_costs_.push_back(-std::log(stay));
        leave_costs_.push_back(-std::log(1 - stay));
    }
}

void SearchGraph::clear() {
    vertices_.clear();
    keys_.clear();
    arcs_.clear();
    indices_.clear();
}

SearchGraph::Index SearchGraph::vertex(const Key& key) {
    const auto [found, is_new] = indices_.try_emplace(key, vertices_.size());
    if (is_new) {
        vertices_.push_back({.state = key.state, .phone = key.phone, .position = key.position});
        keys_.push_back(key);
    }
    return found->second;
}

std::vector<SearchGraph::Arc> SearchGraph::entries() {
    std::vector<Arc> result;
    const std::span<const Arc> to_last = arcs(vertex({grammar_.start(), kSilence, kJunction}));
    for (const Arc& last : std::vector(to_last.begin(), to_last.end())) {
        for (const Arc& first : arcs(last.to)) {
            result.push_back(
                {first.to, last.cost + first.cost - leave_costs_[vertices_[last.to].state]});
        }
    }
    return result;
}

void SearchGraph::find_ways(const Key& key) {
    ways_.clear();
    grammar_.add_arcs(key.node, ways_);
    if (const float cost = grammar_.end_cost(key.node); cost != kNever) {
        ways_.push_back({key.node, kSilence, cost, kEnd});
    }
}

float SearchGraph::cheapest_way(const Key& key, State last) const {
    float cheapest = kNever;
    for (const Grammar::Arc& way : ways_) {
        cheapest = last_state(key, way) == last ? std::min(cheapest, way.cost) : cheapest;
    }
    return cheapest;
}

void SearchGraph::unfold(Index from) {
    const Key key = keys_[from];
    const auto first = static_cast<Index>(arcs_.size());
    const float leave = leave_costs_[key.state];
    if (key.position == 0) {
        arcs_.push_back({vertex({key.node, key.phone, 1, key.middle}), leave});
    } else if (key.position == 1) {
        arcs_.push_back({vertex({key.node, key.phone, kJunction}), leave});
    } else if (key.position == kJunction) {
        // The cheapest way on from each last state is paid here, so that it is pruned sooner.
        find_ways(key);
        for (const Grammar::Arc& way : ways_) {
            const State last = last_state(key, way);
            if (std::none_of(arcs_.begin() + first, arcs_.end(),
                             [&](const Arc& arc) { return vertices_[arc.to].state == last; })) {
                arcs_.push_back(
                    {vertex({key.node, key.phone, kLastPosition, last}), cheapest_way(key, last)});
            }
        }
    } else {
        find_ways(key);
        const float paid = cheapest_way(key, key.state);
        for (const Grammar::Arc& way : ways_) {
            if (last_state(key, way) == key.state && way.label != kEnd) {
                const Key next{way.to,
                               way.phone,
                               0,
                               hmm_.state({way.phone, 0, key.phone}),
                               hmm_.state({way.phone, 1, key.phone}),
                               way.label};
                arcs_.push_back({vertex(next), leave + way.cost - paid});
            }
        }
    }
    if (arcs_.size() > first + 1) {
        std::stable_sort(arcs_.begin() + first, arcs_.end(),
                         [](const Arc& a, const Arc& b) { return a.cost < b.cost; });
    }
    vertices_[from].first_arc = first;
    vertices_[from].arc_count = static_cast<Index>(arcs_.size()) - first;
}

float SearchGraph::end_cost(Index index) {
    const Key& key = keys_[index];
    if (key.position != kLastPosition ||
        key.state != hmm_.state({key.phone, kLastPosition, kSilence})) {
        return kNever;
    }
    find_ways(key);
    return leave_costs_[key.state] + grammar_.end_cost(key.node) - cheapest_way(key, key.state);
}

}  // namespace leeward::asr
