#include "transcript/scoring.h"

#include <algorithm>

#include "transcript/alignment.h"

namespace leeward {
namespace {

ErrorCounts count_errors(const Words& reference, const Words& hypothesis, Vocabulary& vocabulary) {
    std::vector<Slot> slots;
    for (const Word& word : reference) {
        const auto token = [&](const std::string& text) {
            return text.empty() ? Token() : Token{vocabulary.number(text), &word};
        };
        Slot& slot = slots.emplace_back(1, token(word.text));
        std::ranges::transform(word.alternatives, std::back_inserter(slot), token);
    }
    const std::vector<Token> tokens = vocabulary.tokens(hypothesis);
    ErrorCounts counts;
    for (const auto& [slot, token] : align(slots, tokens, AlignBy::kWords)) {
        const int number = token ? tokens[*token].number : Token().number;
        if (!slot) {
            ++counts.insertions;
        } else if (std::ranges::count(slots[*slot], number, &Token::number) > 0) {
            counts.words += token ? 1 : 0;
        } else {
            ++counts.words;
            ++(token ? counts.substitutions : counts.deletions);
        }
    }
    return counts;
}

}  // namespace

std::optional<double> ErrorCounts::accuracy() const {
    if (words == 0) {
        return std::nullopt;
    }
    return 100 * (1 - static_cast<double>(errors()) / static_cast<double>(words));
}

ErrorCounts& ErrorCounts::operator+=(const ErrorCounts& other) {
    words += other.words;
    substitutions += other.substitutions;
    deletions += other.deletions;
    insertions += other.insertions;
    return *this;
}

ScoreReport score(const Transcript& reference, const Transcript& hypothesis, bool exact) {
    ScoreReport report;
    Vocabulary vocabulary(exact);
    for (const auto& [id, words] : reference) {
        const auto found = hypothesis.find(id);
        if (found == hypothesis.end()) {
            report.missing.push_back(id);
        }
        ErrorCounts& counts = report.utterances[id];
        for (const auto& sides :
             by_channel({words, found == hypothesis.end() ? Words() : found->second})) {
            counts += count_errors(sides[0], sides[1], vocabulary);
        }
        report.total += counts;
    }
    for (const auto& [id, words] : hypothesis) {
        if (!reference.contains(id)) {
            report.unknown.push_back(id);
        }
    }
    return report;
}

}  // namespace leeward
