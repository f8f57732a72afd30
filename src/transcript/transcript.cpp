#include "transcript/transcript.h"

#include <fmt/format.h>
#include <algorithm>

#include <cmath>
#include <stdexcept>

#include "transcript/text.h"

namespace leeward {

Interval checked_interval(double start, double end) {
    constexpr double kLatestSeconds = 1e10;
    if (!(std::abs(start) <= kLatestSeconds && start <= end && end <= kLatestSeconds)) {
        throw std::runtime_error("a word's duration is negative, or its time is absurd");
    }
    return {start, end};
}

Word& append(Words& words, Word word) {
    if (words.size() == kMostWords) {
        throw std::runtime_error(
            fmt::format("an utterance is longer than the limit of {} words", kMostWords));
    }
    return words.emplace_back(std::move(word));
}

std::vector<std::vector<Words>> by_channel(const std::vector<Words>& sources) {
    const auto has_several = [](const Words& words) {
        return std::ranges::adjacent_find(words, std::not_equal_to(), &Word::channel) !=
               words.end();
    };
    const auto has_none = [](const Words& words) {
        return !words.empty() && words.front().channel.empty();
    };
    if (std::ranges::none_of(sources, has_several) || std::ranges::any_of(sources, has_none)) {
        return {sources};
    }
    std::map<std::string, std::size_t> numbers;
    std::vector<std::vector<Words>> channels;
    for (std::size_t source = 0; source < sources.size(); ++source) {
        for (const Word& word : sources[source]) {
            const auto [entry, is_new] =
                numbers.emplace(text::comparable(word.channel), numbers.size());
            if (is_new) {
                channels.emplace_back(sources.size());
            }
            channels[entry->second][source].push_back(word);
        }
    }
    return channels;
}

Words with_times(Words words) {
    double clock = 0;
    for (Word& word : words) {
        word.time = word.time.value_or(Interval{clock, clock + 0.01});
        clock = word.time->end;
    }
    return words;
}

}  // namespace leeward
