#pragma once

#include "align/script.h"
#include "asr/lexicon.h"
#include "asr/model.h"

namespace leeward::aligning {

/// One way to say a word of a script: the pronunciations of each spoken word in turn.
using Way = std::vector<std::span<const asr::Pronunciation>>;

/// How the words of some scripts may sound. Threads may share one.
class Vocabulary {
public:
    /// Lexicons with the model's phones, for just these words. An earlier one overrules a later.
    using Loader = std::function<std::vector<asr::Lexicon>(std::span<const std::string> words)>;

    /// What they all lack is guessed from the model's lexicon.
    Vocabulary(std::span<const Script> scripts, const asr::Model& model, const Loader& load);

    /// Likeliest first. None if there is no telling.
    std::vector<Way> ways(const Script& script, std::size_t word) const;

private:
    std::span<const asr::Pronunciation> listed(std::string_view word) const;
    std::span<const asr::Pronunciation> listed_whole(std::string_view text) const;

    std::vector<asr::Lexicon> lexicons_;
    std::map<std::string, std::vector<asr::Pronunciation>, std::less<>> guesses_;
};

}  // namespace leeward::aligning
