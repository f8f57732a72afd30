#include "transcript/punctuation.h"

#include <algorithm>
#include <array>

#include "transcript/text.h"

namespace leeward {
namespace {

constexpr std::array<std::string_view, 3> kLongDashes{"—", "―", "--"};
constexpr std::array<std::string_view, 4> kSingleQuotes{"'", "‘", "’", "‚"};

Words parted_at_dashes(Words words) {
    Words parts;
    for (Word& word : words) {
        std::string spaced = word.text;
        for (const std::string_view dash : kLongDashes) {
            for (std::size_t at = 0; (at = spaced.find(dash, at)) != std::string::npos;) {
                std::fill_n(&spaced[at], dash.size(), ' ');
            }
        }
        if (spaced == word.text || !word.alternatives.empty()) {
            parts.push_back(std::move(word));
            continue;
        }
        for (const std::string_view part : text::split(spaced)) {
            parts.emplace_back(word).text = part;
        }
    }
    return parts;
}

enum class Side { kStart, kEnd };

bool drop_quote(std::string& word, Side side) {
    return std::ranges::any_of(kSingleQuotes, [&](std::string_view quote) {
        const bool found = side == Side::kStart ? word.starts_with(quote) : word.ends_with(quote);
        if (found) {
            word.erase(side == Side::kStart ? 0 : word.size() - quote.size(), quote.size());
        }
        return found;
    });
}

/// A word's own brackets stay: f(x), read(2).
std::string without_marks(std::string_view field) {
    std::string word = text::without_punctuation(field);
    const auto unclosed = [&] {
        return std::ranges::count(word, '(') - std::ranges::count(word, ')');
    };
    if (word.starts_with('(') && (word.ends_with(')') || unclosed() > 0)) {
        word.erase(0, 1);
    }
    if (word.ends_with(')') && unclosed() < 0) {
        word.pop_back();
    }
    return text::without_punctuation(word);
}

/// A quote has a mate, or stands outside another mark. Otherwise it is taken for an apostrophe.
void drop_quotes_and_brackets(Words& words) {
    Word* opener = nullptr;
    for (Word& word : words) {
        std::string bare = without_marks(word.text);
        if (bare != text::without_punctuation(word.text)) {
            word.text = bare;
        }
        if (std::string rest = bare; drop_quote(rest, Side::kStart)) {
            opener = &word;
        }
        if (drop_quote(bare, Side::kEnd) && (opener != nullptr || without_marks(bare) != bare)) {
            word.text = without_marks(bare);
            if (opener != nullptr) {
                opener->text = without_marks(opener->text);
                drop_quote(opener->text, Side::kStart);
                opener->text = without_marks(opener->text);
            }
            opener = nullptr;
        }
    }
}

}  // namespace

Words spoken_words(Words words) {
    words = parted_at_dashes(std::move(words));
    drop_quotes_and_brackets(words);
    for (Word& word : words) {
        if (text::is_punctuation(word.text)) {
            word.text.clear();
        }
    }
    std::erase_if(words, [](const Word& word) {
        return word.text.empty() && word.alternatives.empty() && !word.turn;
    });
    return words;
}

void keep_spoken_words(Transcript& transcript) {
    for (auto& [id, words] : transcript) {
        words = spoken_words(std::move(words));
    }
}

}  // namespace leeward
