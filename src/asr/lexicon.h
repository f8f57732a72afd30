#pragma once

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

/// Whether a phone's name means silence, as `sil`, `SIL` and `sp` do.
bool is_silence(std::string_view phone);

}  // namespace leeward::asr
