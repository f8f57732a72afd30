#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace leeward::asr {

/// A back-off language model of any order. Costs are negative natural logarithms.
class NGram {
public:
    /// The longest end of the words so far that the model can tell from a shorter one.
    using History = std::uint32_t;
    using WordNumber = std::uint32_t;
    static constexpr History kNoHistory = 0;

    struct Step {
        float cost;
        History next;
    };

    /// Throws, with the line, on text that is not a whole ARPA file.
    explicit NGram(std::string_view arpa);

    /// By number. They include `<s>` and `</s>`.
    const std::vector<std::string>& words() const { return words_; }
    /// Whether a word is `<s>`, `</s>` or `<unk>`, which are never said.
    bool is_marker(WordNumber word) const;
    History start() const { return step(kNoHistory, begin_).next; }
    Step step(History history, WordNumber word) const;
    float end_cost(History history) const { return step(history, end_).cost; }

private:
    struct Entry {
        float cost = 0;
        float back_off = 0;
        History shorter = kNoHistory;  ///< Without its oldest word.
        bool continues = false;        ///< Whether a longer entry starts with it.
    };

    static std::uint64_t key(History history, WordNumber word) {
        return std::uint64_t{history} << 32U | word;
    }
    History find_or_add(History history, WordNumber word);
    void link_shorter();

    std::vector<std::string> words_;
    WordNumber begin_ = 0;
    WordNumber end_ = 0;
    std::vector<Entry> entries_{Entry{.continues = true}};
    std::unordered_map<std::uint64_t, History> numbers_;
};

/// Estimates a model from sentences, with Witten-Bell interpolation.
class NGramCounts {
public:
    explicit NGramCounts(std::size_t order) : counts_(order) {}

    /// Makes a word possible, whether or not it is ever seen.
    void allow(const std::string& word) { counts_[0][""][word]; }
    void add(std::span<const std::string> sentence);
    std::string to_arpa() const;

private:
    /// By a history, with a space after each of its words, and then by the word that follows.
    using Table = std::map<std::string, std::map<std::string, double>>;

    std::vector<Table> counts_;  ///< By the length of the history.
};

}  // namespace leeward::asr
