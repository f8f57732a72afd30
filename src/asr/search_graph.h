#pragma once

#include <unordered_map>

#include "asr/grammar.h"

namespace leeward::asr {

/// A grammar unfolded into HMM states, only as far as the search goes.
///
/// A phone is its first and middle states, which know the phone before; a junction, which takes no
/// time and forgets that phone; and a last state for each group of phones that may follow. Vertices
/// with the same future are one vertex.
class SearchGraph {
public:
    using Index = std::uint32_t;
    static constexpr std::uint8_t kJunction = kPositions;
    static constexpr Index kNone = ~Index{0};

    struct Arc {
        Index to;
        float cost;  ///< With that of leaving the state.
    };

    struct Vertex {
        Index first_arc = kNone;  ///< Until it is unfolded.
        Index arc_count = 0;
        Index token = kNone;  ///< The decoder's.
        State state = 0;
        Phone phone = 0;
        std::uint8_t position = 0;
    };

    /// Both must outlive the graph.
    SearchGraph(const Hmm& hmm, const Grammar& grammar);

    const Hmm& hmm() const { return hmm_; }
    std::size_t size() const { return vertices_.size(); }
    void clear();

    /// The arcs to the first states of an utterance, which silence comes before.
    std::vector<Arc> entries();
    /// Cheapest first. Unfolding moves the vertices and the arcs of earlier calls.
    std::span<const Arc> arcs(Index from) {
        if (vertices_[from].first_arc == kNone) {
            unfold(from);
        }
        return {arcs_.data() + vertices_[from].first_arc, vertices_[from].arc_count};
    }
    Vertex& operator[](Index index) { return vertices_[index]; }
    float stay_cost(State state) const { return stay_costs_[state]; }
    /// The grammar's label, for the first state of a phone.
    std::int32_t label(Index index) const { return keys_[index].label; }
    float end_cost(Index index);

private:
    struct Key {
        Grammar::Node node;  ///< Where the grammar is after this phone.
        Phone phone;
        std::uint8_t position;
        State state = 0;
        State middle = 0;  ///< For a first state.
        std::int32_t label = Grammar::kWithinWord;

        bool operator==(const Key&) const = default;
    };
    struct Hash {
        std::size_t operator()(const Key& key) const noexcept;
    };

    Index vertex(const Key& key);
    void unfold(Index from);
    /// Fills `ways_` with the grammar's arcs after a phone. An end counts as one to silence.
    void find_ways(const Key& key);
    State last_state(const Key& key, const Grammar::Arc& way) const {
        return hmm_.state({key.phone, kLastPosition, way.phone});
    }
    float cheapest_way(const Key& key, State last) const;

    const Hmm& hmm_;
    const Grammar& grammar_;
    std::vector<float> stay_costs_;
    std::vector<float> leave_costs_;
    std::vector<Vertex> vertices_;
    std::vector<Key> keys_;
    std::vector<Arc> arcs_;
    std::unordered_map<Key, Index, Hash> indices_;
    std::vector<Grammar::Arc> ways_;
};

}  // namespace leeward::asr
