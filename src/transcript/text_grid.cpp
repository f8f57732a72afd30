#include "transcript/text_grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "transcript/text.h"

namespace leeward {
namespace {

/// Praat reads only the strings and the numbers that stand alone. The rest is comment, which is how
/// the long form and the short one are the same.
class PraatValues {
public:
    explicit PraatValues(std::string_view text) : text_(text) {}

    double number() {
        const std::optional<double> value = text::number(next());
        return value ? *value : throw fault("expected a number, with a point in it");
    }

    std::size_t count() {
        const double value = number();
        return value >= 0 && value <= static_cast<double>(text_.size())
                   ? static_cast<std::size_t>(value)
                   : throw fault("this count cannot be right");
    }

    std::string string() {
        const std::string_view quoted = next();
        if (!quoted.starts_with('"')) {
            throw fault("expected text in quotes");
        }
        std::string value;
        for (std::size_t i = 1; i + 1 < quoted.size(); i += quoted[i] == '"' ? 2 : 1) {
            value += quoted[i];
        }
        return value;
    }

    std::runtime_error fault(std::string_view cause) const {
        return std::runtime_error(
            fmt::format("line {}: {}", 1 + std::ranges::count(text_.substr(0, at_), '\n'), cause));
    }

private:
    std::string_view next() {
        constexpr std::string_view kBetween = " \t\r\n=";
        while (true) {
            const std::size_t start = found(text_.find_first_not_of(kBetween, at_));
            const char first = text_[start];
            if (first == '"') {
                for (at_ = start; at_ < text_.size() && text_[at_] == '"';) {  // "" is a quote
                    at_ = found(text_.find('"', at_ + 1)) + 1;
                }
            } else {
                at_ = std::min(text_.find_first_of(first == '!' ? "\r\n" : kBetween, start),
                               text_.size());
            }
            if (first == '"' || first == '-' || (first >= '0' && first <= '9')) {
                return text_.substr(start, at_ - start);
            }
        }
    }

    std::size_t found(std::size_t place) const {
        return place != std::string_view::npos ? place : throw fault("the TextGrid is cut short");
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

struct Tier {
    std::string name;  ///< Without case.
    Words labels;

    bool is_named(std::initializer_list<std::string_view> kinds) const {
        return std::ranges::any_of(kinds, [&](std::string_view kind) {
            return name == kind || name.ends_with(fmt::format(" {}", kind)) ||
                   name.ends_with(fmt::format("-{}", kind)) ||
                   name.ends_with(fmt::format("_{}", kind));
        });
    }
    bool has_words() const { return is_named({"word", "words", "ort", "ort-mau"}); }
    bool has_phones() const {
        return !has_words() &&
               is_named({"phone", "phones", "phoneme", "phonemes", "segments", "mau"});
    }
    bool has_no_text() const {
        return has_phones() || is_named({"syllable", "syllables", "tones", "notes", "comments"});
    }
};

std::vector<Tier> interval_tiers(std::string_view text) {
    PraatValues values(text);
    if (!values.string().starts_with("ooTextFile") || values.string() != "TextGrid") {
        throw values.fault("is not a TextGrid in Praat's text form");
    }
    values.number();
    values.number();
    std::vector<Tier> tiers;
    for (std::size_t left = values.count(); left > 0; --left) {
        const bool has_intervals = values.string() == "IntervalTier";
        Tier tier{text::comparable(values.string())};
        values.number();
        values.number();
        for (std::size_t labels = values.count(); labels > 0; --labels) {
            const double start = values.number();
            const Interval time = checked_interval(start, has_intervals ? values.number() : start);
            tier.labels.push_back({values.string(), time});
        }
        if (has_intervals) {
            tiers.push_back(std::move(tier));
        }
    }
    return tiers;
}

}  // namespace

bool is_text_grid(std::string_view text) { return text.starts_with("File type = \"ooTextFile"); }

Words parse_text_grid(std::string_view text, Units units) {
    std::vector<Tier> tiers = interval_tiers(text);
    const auto is_wanted = units == Units::kWords ? &Tier::has_words : &Tier::has_phones;
    if (std::ranges::any_of(tiers, is_wanted)) {
        std::erase_if(tiers, [&](const Tier& tier) { return !(tier.*is_wanted)(); });
    } else if (units == Units::kWords) {
        std::erase_if(tiers, std::mem_fn(&Tier::has_no_text));
    } else if (tiers.size() > 1 || std::ranges::any_of(tiers, &Tier::has_words)) {
        tiers.clear();
    }
    if (tiers.empty()) {
        throw std::runtime_error(
            fmt::format("has no tier of {}", units == Units::kWords ? "words" : "phones"));
    }
    Words labels;
    for (Tier& tier : tiers) {
        std::ranges::move(tier.labels, std::back_inserter(labels));
    }
    std::ranges::stable_sort(labels, {}, [](const Word& label) { return label.time->start; });
    Words words;
    for (const Word& label : labels) {
        const std::vector<std::string_view> fields = text::split(label.text);
        for (const std::string_view field : fields) {
            if (field != "sil" && field != "sp" && field != "<eps>" && field != "<p:>") {
                append(words, {std::string(field), fields.size() == 1 ? label.time : std::nullopt});
            }
        }
    }
    return words;
}

}  // namespace leeward
