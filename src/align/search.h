#pragma once

#include "align/gaps.h"
#include "align/locator.h"

namespace leeward::aligning {

/// Frames in one phone of the script, or in a gap outside it.
struct Stay {
    Index first_frame;
    Index end_frame;
    Index arc;  ///< kNoIndex for a gap.
    /// How much better than unscripted speech it fits, and what that would be for the best phones.
    float gain;
    float allowance;
};

/// Viterbi search through a script that a path may leave and rejoin further on. It takes a
/// recording a piece at a time, and keeps only the history of paths that can still win.
///
/// A path is not pruned by those that have used up much more of the script than it has. So a jump
/// ahead to a passage that comes twice does not cost the path that stayed behind.
class Search {
public:
    /// They must all outlive it.
    Search(const asr::Hmm& hmm, const Script& script, const ScriptGraph& graph);

    /// Paths rejoin the script at the landmarks, and just after where the best ones left it.
    void advance(Heard& piece, std::span<const Landmark> landmarks);
    /// The earliest word at which a good path has lately been.
    Index rearmost_word() const;
    /// The best path. It ends the search.
    std::vector<Stay> finish();

private:
    struct Token {
        double cost;  ///< Less that of unscripted speech throughout.
        Index arc;
        Index step;
        asr::State state;
        asr::State middle;  ///< For a phone's first position.
        std::uint8_t position;
        bool starts_phone;      ///< In this frame, so that `step` is still the one before.
        Index next = kNoIndex;  ///< Among those offered on its arc.
    };

    /// A path starts a phone, or a gap.
    struct Step {
        Index before;
        Index frame;
        Index arc;
        double cost;
        double allowance;  ///< Of all the frames before.
    };

    /// Where a path left the script that was the best so far to have come no further.
    struct Lead {
        Index word;
        Index frame;
    };

    void offer(Token token);
    void start_phone(Index arc, asr::Phone before, Gaps::Path path);
    void extend(const Token& token);
    void leave_script(const Token& token);
    void note_lead(Index word);
    std::vector<Index> words_to_rejoin(std::span<const Landmark> landmarks) const;
    void rejoin(Index word);
    void score_and_prune(Heard& piece, std::size_t frame);
    Index add_step(Index before, Index arc, double cost);
    void forget_dead_paths();

    const asr::Hmm& hmm_;
    const ScriptGraph& graph_;
    std::vector<float> stay_costs_;
    std::vector<float> move_costs_;
    std::vector<Index> sentence_starts_;

    Gaps gaps_;
    std::vector<Lead> leads_{{0, 0}};
    std::vector<Token> alive_;
    std::vector<Token> offered_;
    std::vector<Index> first_offered_;  ///< By arc.
    std::vector<Step> steps_;
    std::size_t steps_kept_ = 0;
    Index frame_ = 0;
    double allowance_ = 0;
};

}  // namespace leeward::aligning
