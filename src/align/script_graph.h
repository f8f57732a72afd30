#pragma once

#include "align/vocabulary.h"

namespace leeward::aligning {

/// A word, a node, an arc or a frame, by its number.
using Index = std::uint32_t;
constexpr Index kNoIndex = ~Index{0};

/// Every way to say a script, with a phone on each arc. Node n lies before word n, up to the number
/// of words; later nodes lie within words. A word of unknown sound is one garbage phone.
class ScriptGraph {
public:
    struct Arc {
        Index to;
        Index word;  ///< For a pause between words, the one that follows.
        float cost;
        asr::Phone phone;

        bool is_between_words() const { return to == word; }
    };

    ScriptGraph(const Script& script, const Vocabulary& vocabulary);

    Index words() const { return static_cast<Index>(first_phones_.size() - 1); }
    const std::vector<Arc>& arcs() const { return arcs_; }
    /// The arcs from a node run up to the next node's first.
    Index first_arc(Index node) const { return first_arcs_[node]; }

    /// The likeliest phones of the whole script.
    const std::vector<asr::Phone>& phones() const { return phones_; }
    /// Where each word starts among them, and then their number.
    const std::vector<Index>& first_phones() const { return first_phones_; }

private:
    std::vector<Arc> arcs_;
    std::vector<Index> first_arcs_;
    std::vector<asr::Phone> phones_;
    std::vector<Index> first_phones_;
};

}  // namespace leeward::aligning
