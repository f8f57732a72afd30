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
    /// Lines of `WORD PHONES`, as CMUdict, Sphinx, Kaldi and MFA write them. `phones` are a
    /// model's, which the lexicon must keep to; without any, they are those that the lexicon uses.
    explicit Lexicon(std::string_view text, std::vector<std::string> phones = {});

    const std::vector<std::string>& phones() const { return phones_; }
    /// In the file's order. None if the word is missing.
    std::span<const Pronunciation> find(std::string_view word) const;

private:
    std::vector<std::string> phones_;
    std::unordered_map<std::string, std::vector<Pronunciation>> words_;
};

/// Whether a phone's name means silence, as `sil`, `SIL` and `sp` do.
bool is_silence(std::string_view phone);

}  // namespace leeward::asr
