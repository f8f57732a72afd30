#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <unordered_map>

#include "asr/hmm.h"

namespace leeward::asr {

using Pronunciation = std::vector<Phone>;

/// How words are said. Words match as text::comparable has them; phones match exactly.
class Lexicon {
public:
    /// Lines of `WORD PHONES`, as CMUdict, Sphinx, Kaldi and MFA write them.
    explicit Lexicon(std::string_view text);
    /// Only the `words` that a job needs, which must keep to a model's `phones`.
    Lexicon(std::string_view text, std::vector<std::string> phones,
            std::span<const std::string> words);

    const std::vector<std::string>& phones() const { return phones_; }
    /// In the file's order. None if the word is missing.
    std::span<const Pronunciation> find(std::string_view word) const;

private:
    /// With `closed`, neither the words nor the phones grow.
    void read(std::string_view text, bool closed);

    std::vector<std::string> phones_;
    std::unordered_map<std::string, std::vector<Pronunciation>> words_;
};

/// A lexicon's lines, taken apart no further than a caller asks. Most jobs need few of them.
class LexiconText {
public:
    /// The text must outlive it.
    explicit LexiconText(std::string_view text);

    /// `word` has no mark of a variant, and `rest` follows it on its line. What `visit` throws gets
    /// the line's number.
    void for_each_entry(
        const std::function<void(std::string_view word, std::string_view rest)>& visit) const;
    /// The names in an entry's `rest`, without probabilities before them or a comment after them.
    std::vector<std::string_view> phones(std::string_view rest) const;

private:
    std::string_view text_;
    std::size_t probabilities_ = 0;  ///< The columns of them that every entry has.
};

/// Whether a phone's name means silence, as `sil`, `SIL` and `sp` do.
bool is_silence(std::string_view phone);

}  // namespace leeward::asr
