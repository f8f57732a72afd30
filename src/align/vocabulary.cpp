#include "align/vocabulary.h"

#include <tbb/parallel_for_each.h>

#include <set>

#include "align/letter_to_sound.h"
#include "align/readings.h"
#include "align/spelling.h"
#include "transcript/text.h"

namespace leeward::aligning {
namespace {

/// Each takes a millisecond or two. A script with more is in another language.
constexpr std::size_t kMostGuessedWords = 10000;

}  // namespace

Vocabulary::Vocabulary(std::span<const Script> scripts, const asr::Model& model,
                       const Loader& load) {
    std::set<std::string> words;
    // Each text with the words that are written in it. "Three" is not, in "3", and its English
    // letters would mislead another language's lexicon.
    std::set<std::pair<std::string, std::string>> parts;
    for (const Script& script : scripts) {
        for (std::size_t i = 0; i < script.size(); ++i) {
            const std::string& text = script[i].text;
            words.insert({text, std::string(bare(text))});
            const Aloud aloud = read_aloud(script, i);
            for (const std::string& reading : aloud.usual + aloud.if_unknown) {
                for (const std::string_view word : text::split(reading)) {
                    words.emplace(word);
                    if (plain_spelling(text).find(word) != std::string::npos) {
                        parts.emplace(text, word);
                    }
                }
            }
        }
    }
    lexicons_ = load(std::vector(words.begin(), words.end()));
    for (const auto& [text, word] : parts) {
        if (guesses_.size() < kMostGuessedWords && listed(word).empty() &&
            listed_whole(text).empty()) {
            guesses_[word];
        }
    }
    if (!guesses_.empty()) {
        const LetterToSound letters(model.lexicon, model.hmm.phones);
        std::vector<decltype(guesses_)::value_type*> entries;
        std::ranges::for_each(guesses_, [&](auto& entry) { entries.push_back(&entry); });
        tbb::parallel_for_each(entries,
                               [&](auto* entry) { entry->second = letters.guess(entry->first); });
    }
}

std::span<const asr::Pronunciation> Vocabulary::listed(std::string_view word) const {
    for (const asr::Lexicon& lexicon : lexicons_) {
        if (const std::span<const asr::Pronunciation> found = lexicon.find(word); !found.empty()) {
            return found;
        }
    }
    return {};
}

std::span<const asr::Pronunciation> Vocabulary::listed_whole(std::string_view text) const {
    const std::span<const asr::Pronunciation> found = listed(text);
    const bool is_marker = text.starts_with('<') || text.starts_with('[');
    return found.empty() && !is_marker ? listed(bare(text)) : found;
}

std::vector<Way> Vocabulary::ways(const Script& script, std::size_t word) const {
    const std::span<const asr::Pronunciation> whole = listed_whole(script[word].text);
    std::vector<Way> all(whole.empty() ? 0 : 1, {whole});
    const Aloud aloud = read_aloud(script, word);
    const std::string spelling = plain_spelling(bare(script[word].text));
    for (const std::string& reading :
         whole.empty() ? aloud.usual + aloud.if_unknown : aloud.usual) {
        Way way;
        for (const std::string_view spoken : text::split(reading)) {
            const auto guess = guesses_.find(spoken);
            way.push_back(guess == guesses_.end() ? listed(spoken) : guess->second);
        }
        if ((whole.empty() || reading != spelling) &&
            std::ranges::none_of(way, &Way::value_type::empty)) {
            all.push_back(std::move(way));
        }
    }
    return all;
}

}  // namespace leeward::aligning
