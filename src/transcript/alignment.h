#pragma once

// The cheapest alignment of words with a row of slots, at SCTK's costs. Scoring and ROVER share it.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "transcript/transcript.h"

namespace leeward {

enum class AlignBy { kWords, kTime };

/// A word, with the number that its other spellings share. Without one, it stands for "no word".
struct Token {
    int number = -1;
    const Word* word = nullptr;
    bool is_vote =
        false;  ///< For no word. A word joins such a slot cheaply, rather than make a new one.
};

/// Any one of its tokens may be matched.
using Slot = std::vector<Token>;

class Vocabulary {
public:
    /// Unless `exact`, spellings are one word when text::comparable says so.
    explicit Vocabulary(bool exact) : exact_(exact) {}
    int number(const std::string& text);
    /// They point into `words`.
    std::vector<Token> tokens(const Words& words);

private:
    bool exact_;
    std::unordered_map<std::string, int> numbers_;
};

/// One side is missing for an insertion or a deletion.
struct AlignedPair {
    std::optional<std::size_t> slot;
    std::optional<std::size_t> token;
};

/// Rows of slots, of which an alignment goes through one.
using Ways = std::vector<std::vector<Slot>>;

/// One way through each part in turn, such that the whole aligns most cheaply by words.
std::vector<Slot> cheapest_way(const std::vector<Ways>& parts, std::span<const Token> tokens);

/// By time, every word must have one.
std::vector<AlignedPair> align(std::span<const Slot> slots, std::span<const Token> tokens,
                               AlignBy by);

}  // namespace leeward
