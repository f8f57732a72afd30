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

/// Kaldi's lexiconp has one, and its lexiconp_silprob and MFA's dictionaries have this many.
constexpr std::size_t kSilenceProbabilities = 4;

bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }

/// Calls visit(word, rest) for each entry, until it returns false.
template <class Visit>
void scan_entries(std::string_view text, Visit visit) {
    for (std::size_t line = 1; !text.empty(); ++line) {
        const auto* end =
            std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; });
        const auto* start = std::find_if_not(text.begin(), end, is_blank);
        const std::string_view word(start, std::find_if(start, end, is_blank));
        try {
            if (static_cast<std::size_t>(end - text.begin()) > text::kLongestLineBytes) {
                throw std::runtime_error(fmt::format("is longer than the limit of {} MiB",
                                                     text::kLongestLineBytes >> 20U));
            }
            const bool is_comment = word.starts_with(";;") || word.starts_with("##") || word == "#";
            if (!word.empty() && !is_comment &&
                !visit(without_variant(word), std::string_view(word.end(), end))) {
                return;
            }
        } catch (const std::runtime_error& error) {
            throw std::runtime_error(fmt::format("line {}: {}", line, error.what()));
        }
        text = {end, text.end()};
        text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    }
}

/// How many of an entry's first fields could be probabilities, with a phone still to come.
std::size_t possible_probabilities(text::Fields fields) {
    std::size_t count = 0;
    while (count + 1 < fields.size() && text::number(fields[count])) {
        ++count;
    }
    if (count == 0 || *text::number(fields[0]) > 1) {
        return 0;
    }
    return count >= kSilenceProbabilities ? kSilenceProbabilities : 1;
}

bool is_fraction(std::string_view field) {
    return field.find_first_of(".eE") != std::string_view::npos && text::number(field);
}

/// text::comparable, without its cost for the words that need only lower case.
void make_comparable(std::string_view word, std::string& key) {
    key.assign(word);
    for (char& c : key) {
        if (c >= 'A' && c <= 'Z') {
            c = static_cast<char>(c - 'A' + 'a');
        } else if (c < 'a' || c > 'z') {
            key = text::comparable(word);
            return;
        }
    }
}

}  // namespace

// A whole number may be a phone, as in X-SAMPA. It is a probability if its column is one
// throughout.
LexiconText::LexiconText(std::string_view text)
    : text_(text), probabilities_(kSilenceProbabilities) {
    scan_entries(text, [&](std::string_view /*word*/, std::string_view rest) {
        probabilities_ = std::min(probabilities_, possible_probabilities(text::split(rest)));
        return probabilities_ > 0;
    });
}

void LexiconText::for_each_entry(
    const std::function<void(std::string_view word, std::string_view rest)>& visit) const {
    scan_entries(text_, [&](std::string_view word, std::string_view rest) {
        visit(word, rest);
        return true;
    });
}

std::vector<std::string_view> LexiconText::phones(std::string_view rest) const {
    std::vector<std::string_view> fields = text::split(rest);
    // MFA gives probabilities to some entries only.
    const text::Fields possible(fields.data(), possible_probabilities(fields));
    const std::size_t known = std::ranges::any_of(possible, is_fraction)
                                  ? possible.size()
                                  : std::min(probabilities_, fields.size());
    fields.erase(fields.begin(),
                 std::find_if_not(fields.begin() + static_cast<std::ptrdiff_t>(known), fields.end(),
                                  is_fraction));
    fields.erase(std::ranges::find(fields, "#"), fields.end());
    return fields;
}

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
        // A model that was trained without CMUdict's stress marks takes AH0 as AH.
        if (closed && name.size() > 1 && name.back() >= '0' && name.back() <= '2' &&
            !numbers.contains(std::string(name)) &&
            numbers.contains(std::string(name.substr(0, name.size() - 1)))) {
            name.remove_suffix(1);
        }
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
    std::string word;
    const LexiconText entries(text);
    entries.for_each_entry([&](std::string_view spelling, std::string_view rest) {
        has_words = true;
        make_comparable(spelling, word);
        if (closed && !words_.contains(word)) {
            return;
        }
        const std::vector<std::string_view> names = entries.phones(rest);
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
