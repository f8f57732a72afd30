#include "asr/lexicon.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "transcript/text.h"

namespace leeward::asr {
namespace {

constexpr std::size_t kLongestPronunciation = 200;

/// `READ(2)` is another way to say `READ`.
std::string_view without_variant(std::string_view word) {
    const std::size_t open = word.find_last_not_of("0123456789", word.size() - 2);
    const bool marked =
        word.ends_with(')') && open > 0 && open < word.size() - 2 && word[open] == '(';
    return marked ? word.substr(0, open) : word;
}

/// What follows the word, without probabilities before it or a comment after it.
text::Fields phone_fields(text::Fields line) {
    const auto phones = std::find_if_not(line.begin() + 1, line.end(), [](std::string_view field) {
        return text::number(field) && field.find('.') != std::string_view::npos;
    });
    return {phones, std::find(phones, line.end(), "#")};
}

}  // namespace

bool is_silence(std::string_view phone) {
    return phone == "sil" || phone == "SIL" || phone == "sp" || phone == "<sil>";
}

Lexicon::Lexicon(std::string_view text) : phones_{"sil", "spn"} { read(text, false); }

Lexicon::Lexicon(std::string_view text, std::vector<std::string> phones,
                 std::span<const std::string> words)
    : phones_(std::move(phones)) {
    for (const std::string& word : words) {
        words_.try_emplace(text::comparable(word));
    }
    read(text, true);
}

void Lexicon::read(std::string_view text, bool closed) {
    std::unordered_map<std::string, Phone> numbers{{"SPN", kGarbage}};
    for (std::size_t phone = 0; phone < phones_.size(); ++phone) {
        numbers.emplace(phones_[phone], phone);
    }
    const auto number = [&](std::string_view name) {
        const auto [entry, is_new] =
            numbers.try_emplace(std::string(name), is_silence(name) ? kSilence : phones_.size());
        if (is_new && entry->second != kSilence) {
            if (closed || phones_.size() == kMostPhones) {
                throw std::runtime_error(
                    closed
                        ? fmt::format("the model has no phone {}", name)
                        : fmt::format("there are more phones than the limit of {}", kMostPhones));
            }
            phones_.emplace_back(name);
        }
        return entry->second;
    };
    bool has_words = false;
    text::for_each_line(text, [&](text::Fields line) {
        if (line[0].starts_with(";;") || line[0].starts_with("##") || line[0] == "#") {
            return;
        }
        has_words = true;
        const std::string word = text::comparable(without_variant(line[0]));
        if (closed && !words_.contains(word)) {
            return;
        }
        const text::Fields names = phone_fields(line);
        if (names.empty() || names.size() > kLongestPronunciation) {
            throw std::runtime_error(
                fmt::format("expected a word and then 1 to {} phones, with spaces between",
                            kLongestPronunciation));
        }
        Pronunciation pronunciation(names.size());
        std::ranges::transform(names, pronunciation.begin(), number);
        std::vector<Pronunciation>& known = words_[word];
        if (std::ranges::count(known, pronunciation) == 0) {
            known.push_back(std::move(pronunciation));
        }
    });
    if (!has_words) {
        throw std::runtime_error("holds no words");
    }
}

std::span<const Pronunciation> Lexicon::find(std::string_view word) const {
    const auto found = words_.find(text::comparable(word));
    return found == words_.end() ? std::span<const Pronunciation>() : found->second;
}

}  // namespace leeward::asr
