#pragma once

#include <functional>
#include <limits>
#include <memory>

#include "asr/lexicon.h"
#include "asr/ngram.h"

namespace leeward::asr {

constexpr float kNever = std::numeric_limits<float>::infinity();

/// What may be said: a graph with one phone on each arc, unfolded as it is asked for. It is
/// immutable. Costs are in the units of the acoustic log-likelihoods.
class Grammar {
public:
    using Node = std::uint64_t;
    /// Other labels are words, by number.
    static constexpr std::int32_t kWithinWord = -1;
    static constexpr std::int32_t kPause = -2;

    struct Arc {
        Node to;
        Phone phone;
        float cost;
        std::int32_t label;  ///< What ends with this phone.
    };

    virtual ~Grammar() = default;
    virtual Node start() const = 0;
    /// Adds those that leave `from`.
    virtual void add_arcs(Node from, std::vector<Arc>& arcs) const = 0;
    virtual float end_cost(Node node) const = 0;
};

/// The ways to say a word. There are none if it is unknown.
using Pronouncer = std::function<std::vector<Pronunciation>(const std::string& word)>;

/// Known words in order, with optional pauses. An unknown word is any run of garbage.
class Sentence final : public Grammar {
public:
    /// `variant_cost` is for any pronunciation but a word's first.
    Sentence(std::span<const std::string_view> words, const Lexicon& lexicon,
             float variant_cost = 0);

    Node start() const override { return 0; }
    void add_arcs(Node from, std::vector<Arc>& arcs) const override;
    float end_cost(Node node) const override { return node == words_ ? 0 : kNever; }

private:
    std::size_t words_;
    std::vector<std::vector<Arc>> arcs_;  ///< The first nodes lie between the words.
};

struct LanguageWeights {
    float scale;    ///< Of the language model's costs.
    float penalty;  ///< For each word.
};

/// Any sentence of a language model, through a tree of its words' pronunciations. Pauses are
/// optional, unless the model has a word for them.
class WordLoop final : public Grammar {
public:
    WordLoop(NGram model, const Pronouncer& pronounce, LanguageWeights weights);

    const NGram& model() const { return model_; }
    /// The model's words that have no pronunciation, and so are never recognised.
    const std::vector<std::string>& unknown_words() const { return unknown_words_; }

    Node start() const override { return node(model_.start(), 0); }
    void add_arcs(Node from, std::vector<Arc>& arcs) const override;
    float end_cost(Node node) const override;

private:
    struct Branch {
        std::vector<std::pair<Phone, std::uint32_t>> children;
        std::vector<std::pair<Phone, NGram::WordNumber>> endings;
        /// The least unigram cost of a word from here, which a path pays in advance.
        float look_ahead = kNever;
    };

    static Node node(NGram::History history, std::uint32_t branch) {
        return Node{history} << 32U | branch;
    }
    void add_word(NGram::WordNumber word, const Pronunciation& phones);

    NGram model_;
    LanguageWeights weights_;
    std::vector<Branch> tree_{Branch{.look_ahead = 0}};
    std::vector<std::string> unknown_words_;
    bool optional_pauses_ = true;
};

}  // namespace leeward::asr
