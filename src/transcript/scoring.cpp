#include "transcript/scoring.h"

#include <algorithm>

#include "transcript/alignment.h"
#include "transcript/text.h"

namespace leeward {
namespace {

bool is_unscored(const Word& word) { return word.turn && text::comparable(word.text) == kUnscored; }

/// A choice between single words is one slot. Any other starts a part of its own.
std::vector<Ways> parts_of(std::span<const Word> reference, Vocabulary& vocabulary) {
    std::vector<Ways> parts{Ways(1)};
    for (const Word& word : reference) {
        Ways ways;
        const auto add_way = [&](const std::string& way) {
            ways.emplace_back();
            for (const std::string_view field : text::split(way)) {
                ways.back().push_back({{vocabulary.number(std::string(field)), &word}});
            }
        };
        add_way(word.text);
        std::ranges::for_each(word.alternatives, add_way);
        if (!word.alternatives.empty() &&
            std::ranges::any_of(ways, [](const auto& way) { return way.size() > 1; })) {
            parts.insert(parts.end(), {ways, Ways(1)});
        } else if (word.alternatives.empty()) {
            std::ranges::move(ways[0], std::back_inserter(parts.back()[0]));
        } else {
            std::ranges::transform(
                ways, std::back_inserter(parts.back()[0].emplace_back()),
                [](const auto& way) { return way.empty() ? Token() : way[0][0]; });
        }
    }
    return parts;
}

ErrorCounts count_errors(std::span<const Word> reference, const Words& hypothesis,
                         Vocabulary& vocabulary) {
    std::vector<Token> tokens;
    for (const Word& word : hypothesis) {  // of a choice, it has the first way
        for (const std::string_view field :
             text::split(is_unscored(word) ? std::string_view() : word.text)) {
            tokens.push_back({vocabulary.number(std::string(field)), &word});
        }
    }
    const std::vector<Slot> slots = cheapest_way(parts_of(reference, vocabulary), tokens);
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

/// Against an STM, each segment takes the words whose middle comes before its end, and the last one
/// takes the rest. Words without times are aligned with the whole.
ErrorCounts count_by_turns(Words reference, const Words& hypothesis, Vocabulary& vocabulary) {
    if (reference.empty() || !reference[0].turn ||
        !std::ranges::all_of(hypothesis, [](const Word& word) { return word.time.has_value(); })) {
        std::erase_if(reference, is_unscored);
        return count_errors(reference, hypothesis, vocabulary);
    }
    ErrorCounts counts;
    auto heard = hypothesis.begin();
    for (auto first = reference.begin(); first != reference.end();) {
        const Interval turn = *first->turn;
        const auto last = std::find_if(first, reference.end(), [&](const Word& word) {
            return word.turn->start != turn.start || word.turn->end != turn.end;
        });
        const auto later = std::find_if(heard, hypothesis.end(), [&](const Word& word) {
            return last != reference.end() && (word.time->start + word.time->end) / 2 >= turn.end;
        });
        if (std::none_of(first, last, is_unscored)) {
            counts += count_errors({first, last}, {heard, later}, vocabulary);
        }
        first = last;
        heard = later;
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
            counts += count_by_turns(sides[0], sides[1], vocabulary);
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
