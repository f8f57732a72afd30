#include "transcript/rover.h"

#include <algorithm>
#include <limits>

namespace leeward {
namespace {

constexpr Token kNullVote{.is_vote = true};

class Mean {
public:
    void add(std::optional<double> value) {
        sum_ += value.value_or(0);
        count_ += value ? 1 : 0;
    }
    std::optional<double> value() const {
        return count_ > 0 ? std::optional(sum_ / count_) : std::nullopt;
    }

private:
    double sum_ = 0;
    double count_ = 0;
};

/// The word transition network: each slot has one token from each system.
std::vector<Slot> merge(const std::vector<Words>& systems, const RoverOptions& options) {
    Vocabulary vocabulary(options.exact);
    std::vector<Slot> slots;
    for (std::size_t system = 0; system < systems.size(); ++system) {
        const std::vector<Token> tokens = vocabulary.tokens(systems[system]);
        std::vector<Slot> merged;
        for (const auto& [slot, token] : align(slots, tokens, options.align_by)) {
            merged.push_back(slot ? std::move(slots[*slot]) : Slot(system, kNullVote));
            merged.back().push_back(token ? tokens[*token] : kNullVote);
        }
        slots = std::move(merged);
    }
    return slots;
}

double support(const Slot& slot, int number, const RoverOptions& options, double usual_confidence) {
    double votes = 0;
    double sum = 0;
    double highest = 0;
    for (const Token& token : slot) {
        if (token.number == number) {
            const double confidence = token.word == nullptr
                                          ? options.null_confidence
                                          : token.word->confidence.value_or(usual_confidence);
            ++votes;
            sum += confidence;
            highest = std::max(highest, confidence);
        }
    }
    const double alpha = options.vote == Vote::kCount ? 1 : options.alpha;
    return alpha * votes / static_cast<double>(slot.size()) +
           (1 - alpha) * (options.vote == Vote::kHighestConfidence ? highest : sum / votes);
}

/// The winner, at its voters' mean time and confidence.
Word blend(const Slot& slot, const Token& winner) {
    Mean start;
    Mean end;
    Mean confidence;
    for (const Token& token : slot) {
        if (token.number == winner.number) {
            confidence.add(token.word->confidence);
            if (const std::optional<Interval>& time = token.word->time) {
                start.add(time->start);
                end.add(time->end);
            }
        }
    }
    Word word{.text = winner.word->text,
              .confidence = confidence.value().value_or(
                  support(slot, winner.number, {.vote = Vote::kCount}, 0))};
    if (start.value()) {
        word.time = {*start.value(), *end.value()};
    }
    return word;
}

Words vote_in_channel(const std::vector<Words>& systems, const RoverOptions& options) {
    Mean usual;
    std::string channel;
    for (const Words& words : systems) {
        for (const Word& word : words) {
            usual.add(word.confidence);
            channel = channel.empty() ? word.channel : channel;
        }
    }
    Words result;
    double latest_start = std::numeric_limits<double>::lowest();
    for (const Slot& slot : merge(systems, options)) {
        const Token& winner = *std::ranges::max_element(slot, {}, [&](const Token& token) {
            return std::pair(support(slot, token.number, options, usual.value().value_or(1)),
                             token.word != nullptr);
        });
        if (winner.word == nullptr) {
            continue;
        }
        Word& word = result.emplace_back(blend(slot, winner));
        word.channel = channel;
        if (word.time) {  // a CTM is read in order of time, which must not reorder the words
            word.time->start = latest_start = std::max(word.time->start, latest_start);
            word.time->end = std::max(word.time->end, latest_start);
        }
    }
    return result;
}

}  // namespace

Words rover(const std::vector<Words>& systems, const RoverOptions& options) {
    Words result;
    for (const std::vector<Words>& channel : by_channel(systems)) {
        std::ranges::move(vote_in_channel(channel, options), std::back_inserter(result));
    }
    return result;
}

Transcript rover(const std::vector<Transcript>& systems, const RoverOptions& options) {
    std::map<std::string, std::vector<Words>> utterances;
    for (std::size_t system = 0; system < systems.size(); ++system) {
        for (const auto& [id, words] : systems[system]) {
            utterances.try_emplace(id, systems.size()).first->second[system] = words;
        }
    }
    Transcript result;
    for (const auto& [id, voters] : utterances) {
        result[id] = rover(voters, options);
    }
    return result;
}

}  // namespace leeward
