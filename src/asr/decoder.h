#pragma once

#include <optional>

#include "asr/scorer.h"
#include "asr/search_graph.h"

namespace leeward::asr {

struct Beam {
    float width;             ///< Paths that cost this much more than the best are dropped,
    std::size_t most_paths;  ///< and all but this many.
};

/// A run of frames in one HMM state.
struct Visit {
    std::size_t first_frame;
    std::size_t frames;
    Place place;
    std::int32_t label;  ///< The grammar's, in a phone's first position.
    /// The mean over its frames of the phone's share among the paths that were alive.
    float confidence;
};

struct BestPath {
    std::vector<Visit> visits;
    double cost = 0;
    bool complete = false;  ///< Whether the grammar can end where it does.
};

/// Viterbi beam search. It keeps the graph that it has unfolded, and so serves one thread.
class Decoder {
public:
    /// Both must outlive the decoder.
    Decoder(const Hmm& hmm, const Grammar& grammar) : graph_(hmm, grammar) {}

    BestPath decode(Scorer& scorer, Beam beam);

private:
    using Index = SearchGraph::Index;

    struct Token {
        Index vertex;
        float cost;    ///< Above the best of the frame before.
        Index step;    ///< Its latest.
        bool arrived;  ///< In this frame, so that `step` is still the one before.
    };

    /// A path enters a vertex.
    struct Step {
        Index before;
        Index vertex;
        Index frame;
    };

    void offer(Token token);
    void follow_arcs(const Token& token, float limit);
    float score_and_prune(Scorer& scorer, Index frame, Beam beam);
    BestPath trace_back(double offset);

    SearchGraph graph_;
    std::vector<Token> alive_;
    std::vector<Token> offered_;
    std::vector<Token> junctions_;
    std::vector<Step> steps_;
    std::vector<float> costs_;
    Matrix phone_costs_;  ///< (frames, phones): of the best path in each.
};

/// The path of known words, with a wider beam if need be. Nothing if the audio cannot hold them.
std::optional<BestPath> force_align(const Hmm& hmm, const Sentence& sentence, Scorer& scorer);

}  // namespace leeward::asr
