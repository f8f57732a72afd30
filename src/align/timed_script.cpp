#include "align/timed_script.h"

#include <algorithm>

namespace leeward::aligning {

std::vector<Passage> TimedScript::unsaid() const {
    std::vector<Passage> passages;
    std::size_t first = 0;
    for (std::size_t i = 0; i <= words.size(); ++i) {
        const std::size_t end = i < words.size() ? words[i].number : script.size();
        if (!std::ranges::all_of(std::span(script).subspan(first, end - first),
                                 &ScriptWord::is_aside)) {
            passages.push_back({first, end});
        }
        first = end + 1;
    }
    return passages;
}

std::vector<std::span<const TimedWord>> TimedScript::sentences() const {
    std::vector<std::span<const TimedWord>> all;
    for (std::size_t first = 0, end = 1; end <= words.size(); ++end) {
        const std::size_t passed = words[end - 1].number + 1;
        if (end == words.size() ||
            std::ranges::any_of(std::span(script).subspan(passed, words[end].number + 1 - passed),
                                &ScriptWord::starts_sentence)) {
            all.push_back(std::span(words).subspan(first, end - first));
            first = end;
        }
    }
    return all;
}

std::string TimedScript::text_of(std::span<const TimedWord> some) const {
    std::string line;
    for (const TimedWord& word : some) {
        const bool joins = script[word.number].before.empty();
        line.append(line.empty() || joins ? "" : " ") +=
            written(script, word.number, word.number + 1);
    }
    return line;
}

Words TimedScript::transcript(bool phones) const {
    Words all;
    for (const TimedWord& word : words) {
        if (!phones) {
            all.push_back({script[word.number].text, word.time, word.confidence});
            continue;
        }
        for (const TimedPhone& phone : word.phones) {
            all.push_back({phone.name, phone.time, phone.confidence});
        }
    }
    return all;
}

}  // namespace leeward::aligning
