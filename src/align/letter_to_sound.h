#pragma once

#include <array>
#include <map>

#include "asr/lexicon.h"

namespace leeward::aligning {

/// Pronounces a word by analogy with a lexicon's: each letter sounds as it does in the words that
/// share the most letters around it. So it needs no model of its own, and serves any alphabet.
class LetterToSound {
public:
    /// The lexicon's text must outlive it. `phones` are the model's.
    LetterToSound(std::string_view lexicon, const std::vector<std::string>& phones);

    /// Likeliest first. None if the lexicon is too small to learn from, or lacks a letter.
    std::vector<asr::Pronunciation> guess(std::string_view spelling) const;

private:
    /// What one letter says: no phone, one, or two. The lower byte is the last, and 0 is none.
    using Sound = std::uint16_t;

    struct Entry {
        std::uint32_t first_letter;
        std::string_view rest;
    };

    /// Of each letter of an entry. Empty if they cannot be paired with its phones.
    std::vector<Sound> pair_letters(std::size_t entry) const;
    void learn_pairing();
    void index_letters();
    /// The share of each sound for one letter of a spelling that has kEdge at both ends.
    std::map<Sound, double> votes(const std::string& padded, std::size_t at) const;

    asr::LexiconText lexicon_;
    std::map<std::string, asr::Phone, std::less<>> phones_;
    std::string letters_;  ///< Every entry's, with kEdge around each.
    std::vector<Entry> entries_;
    /// By letter and Sound: minus the log of its chance.
    std::unordered_map<std::uint32_t, float> pairing_costs_;
    /// Places in `letters_`, ordered by the two bytes that start there.
    std::vector<std::uint32_t> places_;
    std::vector<std::uint32_t> first_place_;
};

}  // namespace leeward::aligning
