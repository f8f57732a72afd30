#include "asr/ngram.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "transcript/text.h"

namespace leeward::asr {
namespace {

constexpr std::size_t kHighestOrder = 10;
constexpr double kImpossibleLog10 = -99;

float cost_of(std::string_view log10) {
    const std::optional<double> value = log10 == "-inf" ? kImpossibleLog10 : text::number(log10);
    if (!value) {
        throw std::runtime_error(fmt::format("{} is not a number", log10));
    }
    return static_cast<float>(-std::numbers::ln10 *
                              std::clamp(*value, kImpossibleLog10, -kImpossibleLog10));
}

/// The sections of an ARPA file, and how many entries each promises and has.
class Sections {
public:
    /// Whether the line is an entry, of `order()` words.
    bool is_entry(text::Fields line) {
        if (!begun_ || ended_) {
            begun_ = begun_ || (line.size() == 1 && line[0] == "\\data\\");
        } else if (line[0] == "\\end\\") {
            ended_ = true;
        } else if (line[0].starts_with('\\')) {
            found_.push_back(0);
            if (line[0] != fmt::format("\\{}-grams:", order()) || order() > kHighestOrder) {
                throw std::runtime_error(fmt::format(
                    "the sections must run from \\1-grams: up, to {} at most", kHighestOrder));
            }
        } else if (order() == 0) {
            const auto count = text::number(line.back().substr(line.back().find('=') + 1));
            if (line[0] != "ngram" || !count) {
                throw std::runtime_error("expected ngram N=COUNT");
            }
            promised_.push_back(*count);
        } else {
            ++found_.back();
            return true;
        }
        return false;
    }

    std::size_t order() const { return found_.size(); }

    void require_whole() const {
        if (!begun_) {
            throw std::runtime_error("is not an ARPA language model: it has no \\data\\ line");
        }
        for (std::size_t i = 0; i < promised_.size(); ++i) {
            if (const double found = i < order() ? found_[i] : 0; found < promised_[i]) {
                throw std::runtime_error(fmt::format("is truncated: it has {} of its {} {}-grams",
                                                     found, promised_[i], i + 1));
            }
        }
    }

private:
    bool begun_ = false;
    bool ended_ = false;
    std::vector<double> promised_;
    std::vector<double> found_;
};

}  // namespace

NGram::NGram(std::string_view arpa) {
    std::unordered_map<std::string_view, WordNumber> vocabulary;
    Sections sections;
    text::for_each_line(arpa, [&](text::Fields line) {
        if (!sections.is_entry(line)) {
            return;
        }
        const std::size_t order = sections.order();
        if (line.size() != order + 1 && line.size() != order + 2) {
            throw std::runtime_error(fmt::format(
                "expected a log probability, {} words and perhaps a back-off weight", order));
        }
        if (order == 1 && vocabulary.emplace(line[1], words_.size()).second) {
            words_.emplace_back(line[1]);
        }
        History entry = kNoHistory;
        for (const std::string_view word : line.subspan(1, order)) {
            const auto found = vocabulary.find(word);
            if (found == vocabulary.end()) {
                throw std::runtime_error(fmt::format("{} is not among the 1-grams", word));
            }
            entry = find_or_add(entry, found->second);
        }
        entries_[entry].cost = cost_of(line[0]);
        entries_[entry].back_off = line.size() > order + 1 ? cost_of(line.back()) : 0;
    });
    sections.require_whole();
    for (const auto& [marker, name] : {std::pair(&begin_, "<s>"), {&end_, "</s>"}}) {
        const auto found = std::ranges::find(words_, name, text::comparable);
        if (found == words_.end()) {
            throw std::runtime_error(fmt::format("has no {} among its 1-grams", name));
        }
        *marker = static_cast<WordNumber>(found - words_.begin());
    }
    link_shorter();
}

NGram::History NGram::find_or_add(History history, WordNumber word) {
    const auto [found, is_new] = numbers_.try_emplace(key(history, word), entries_.size());
    if (is_new) {
        entries_[history].continues = true;
        entries_.push_back({.cost = NAN});
    }
    return found->second;
}

void NGram::link_shorter() {
    // A pruned model may list an entry and not its start, whose cost then comes from backing off.
    // So entries are linked in order of their length.
    std::vector<std::uint64_t> keys(entries_.size());
    for (const auto& [entry_key, entry] : numbers_) {
        keys[entry] = entry_key;
    }
    std::vector<std::uint8_t> lengths(entries_.size());
    for (std::size_t entry = 1; entry < entries_.size(); ++entry) {
        lengths[entry] = lengths[keys[entry] >> 32U] + 1;
    }
    for (std::size_t length = 2; length <= kHighestOrder; ++length) {
        for (std::size_t i = 1; i < entries_.size(); ++i) {
            if (lengths[i] != length) {
                continue;
            }
            const Entry& start = entries_[keys[i] >> 32U];
            const auto word = static_cast<WordNumber>(keys[i]);
            History shorter = start.shorter;
            while (!numbers_.contains(key(shorter, word))) {
                shorter = entries_[shorter].shorter;
            }
            entries_[i].shorter = numbers_.at(key(shorter, word));
            if (std::isnan(entries_[i].cost)) {
                entries_[i].cost = start.back_off + step(start.shorter, word).cost;
            }
        }
    }
}

bool NGram::is_marker(WordNumber word) const {
    return word == begin_ || word == end_ || words_[word] == "<unk>" || words_[word] == "<UNK>";
}

NGram::Step NGram::step(History history, WordNumber word) const {
    float cost = 0;
    auto found = numbers_.find(key(history, word));
    for (; found == numbers_.end(); found = numbers_.find(key(history, word))) {
        cost += entries_[history].back_off;
        history = entries_[history].shorter;
    }
    History next = found->second;
    cost += entries_[next].cost;
    while (!entries_[next].continues && entries_[next].back_off == 0) {
        next = entries_[next].shorter;
    }
    return {cost, next};
}

void NGramCounts::add(std::span<const std::string> sentence) {
    for (std::size_t i = 0; i <= sentence.size(); ++i) {
        const std::string word = i < sentence.size() ? sentence[i] : "</s>";
        std::string history;
        ++counts_[0][history][word];
        for (std::size_t back = 1; back < counts_.size() && back <= i + 1; ++back) {
            history.insert(0, (back <= i ? sentence[i - back] : "<s>") + ' ');
            ++counts_[back][history][word];
        }
    }
}

std::string NGramCounts::to_arpa() const {
    // Each history lends the shorter one a count for each kind of word that has followed it.
    std::map<std::string, double> back_offs;
    std::vector<Table> chances = counts_;
    for (std::size_t length = 0; length < chances.size(); ++length) {
        for (auto& [history, followers] : chances[length]) {
            const auto kinds = static_cast<double>(followers.size());
            double total = kinds;
            std::ranges::for_each(followers, [&](const auto& entry) { total += entry.second; });
            back_offs[history] = std::log10(kinds / total);
            const std::string shorter = history.substr(history.find(' ') + 1);
            for (auto& [word, chance] : followers) {
                chance += length == 0 ? 1 : kinds * chances[length - 1].at(shorter).at(word);
                chance /= total;
            }
        }
    }
    std::string head = "\\data\\\n";
    std::string body;
    for (std::size_t order = 1; order <= chances.size(); ++order) {
        std::size_t count = 0;
        const auto list = [&](double log10, const std::string& words) {
            body += fmt::format("{:.4f} {}", log10, words);
            body +=
                order < chances.size() ? fmt::format(" {:.4f}\n", back_offs[words + ' ']) : "\n";
            ++count;
        };
        body += fmt::format("\\{}-grams:\n", order);
        if (order == 1) {
            list(kImpossibleLog10, "<s>");
        }
        for (const auto& [history, followers] : chances[order - 1]) {
            for (const auto& [word, chance] : followers) {
                list(std::log10(chance), history + word);
            }
        }
        head += fmt::format("ngram {}={}\n", order, count);
    }
    return head + body + "\\end\\\n";
}

}  // namespace leeward::asr
