#include "align/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <utility>

#include "align/abbreviations.h"
#include "align/spelling.h"
#include "transcript/text.h"

namespace leeward::aligning {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
/// A line this near to the longest in length was broken because it was full.
constexpr double kFullLine = 0.7;
constexpr std::size_t kLongestAsideWords = 12;
constexpr std::size_t kLongestNameWords = 3;

std::vector<std::string> lines_of(std::string_view text) {
    std::vector<std::string> lines;
    while (!text.empty()) {
        const std::size_t length = std::min(text.find_first_of("\r\n"), text.size());
        lines.emplace_back(text.substr(0, length));
        text.remove_prefix(length);
        text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    }
    return lines;
}

bool is_time_stamp(std::string_view field) {
    return field.find(':') != kNowhere && field.find_first_not_of("0123456789:,.") == kNowhere;
}

bool is_cue_timing(const std::string& line) {
    const std::vector<std::string_view> fields = text::split(line);
    return fields.size() >= 3 && fields[1] == "-->" && is_time_stamp(fields[0]);
}

std::string without_markup(std::string_view line) {
    static constexpr std::array<std::pair<std::string_view, char>, 4> kEntities{
        {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&nbsp;", ' '}}};
    std::string plain;
    while (!line.empty()) {
        const auto* entity = std::ranges::find_if(
            kEntities, [&](const auto& known) { return line.starts_with(known.first); });
        const bool is_tag = (line[0] == '<' && !line.starts_with("< ")) || line.starts_with("{\\");
        const std::size_t close = is_tag ? line.substr(0, 200).find_first_of(">}") : kNowhere;
        if (close != kNowhere) {
            line.remove_prefix(close + 1);
        } else {
            plain += entity == kEntities.end() ? line[0] : entity->second;
            line.remove_prefix(entity == kEntities.end() ? 1 : entity->first.size());
        }
    }
    return plain;
}

/// Empties all of a subtitle file's lines but those that are shown.
void keep_cue_text(std::vector<std::string>& lines) {
    bool in_cue = false;
    for (std::string& line : lines) {
        const bool is_timing = is_cue_timing(line);
        in_cue = in_cue && !text::split(line).empty();
        line = in_cue && !is_timing ? without_markup(line) : "";
        in_cue = in_cue || is_timing;
    }
}

/// Of the first word in a field, where a dash or an ellipsis stands between two.
std::size_t first_word_length(std::string_view field) {
    const std::string_view core = bare(field.substr(0, 200));
    std::size_t length = field.size();
    for (const std::string_view mark : {"—", "―", "--", "…", "..."}) {
        if (const std::size_t at = core.find(mark); at != kNowhere) {
            std::size_t end = static_cast<std::size_t>(core.data() - field.data()) + at;
            while (field.substr(end).starts_with(mark)) {
                end += mark.size();
            }
            length = std::min(length, end);
        }
    }
    return length;
}

void add_words(std::string_view line, std::size_t number, Script& script) {
    std::string waiting;  // punctuation that has no word yet
    for (std::string_view field : text::split(line)) {
        if (!is_sayable(field)) {
            const bool opens = script.empty() || script.back().line != number || !waiting.empty() ||
                               field == "(" || field == "[" || field == "«" || field == "“";
            (opens ? waiting : script.back().after).append(" ").append(field);
            continue;
        }
        for (waiting += ' '; !field.empty(); waiting.clear()) {
            if (script.size() == kMostWords) {
                throw std::runtime_error(
                    fmt::format("is longer than the limit of {} words", kMostWords));
            }
            const std::size_t length = first_word_length(field);
            script.push_back(
                {.text = std::string(field.substr(0, length)), .before = waiting, .line = number});
            field.remove_prefix(length);
        }
    }
}

bool ends_sentence(const ScriptWord& word, const ScriptWord& next) {
    if (!ends_with_mark(word.text + word.after, kSentenceMarks) || starts_small(next.text)) {
        return false;
    }
    if (!word.text.ends_with('.')) {
        return true;
    }
    const std::string spelling = plain_spelling(bare(word.text));
    const bool is_initial = is_in_capitals(word.text) && spelling != "i" &&
                            (spelling.size() == 1 || spelling[spelling.size() - 2] == '.');
    const Abbreviation* abbreviation = find_abbreviation(spelling);
    const bool numbers = abbreviation != nullptr && abbreviation->use == Use::kBeforeNumber &&
                         next.text[0] >= '0' && next.text[0] <= '9';
    return !is_initial && !numbers && (abbreviation == nullptr || abbreviation->use != Use::kTitle);
}

void mark_sentences(Script& script) {
    for (std::size_t i = 0; i < script.size(); ++i) {
        script[i].starts_sentence = i == 0 || ends_sentence(script[i - 1], script[i]);
    }
}

/// A new line starts a sentence, unless prose was wrapped there.
void mark_lines(const std::vector<std::string>& lines, bool are_cues, Script& script) {
    const auto marks = std::ranges::count_if(
        script, [](const ScriptWord& word) { return ends_with_mark(word.text, kSentenceMarks); });
    const bool is_prose = static_cast<std::size_t>(marks) * 100 >= script.size();
    std::size_t longest = 0;
    for (const std::string& line : lines) {
        longest = std::max(longest, line.size());
    }
    for (std::size_t i = 1; i < script.size(); ++i) {
        const std::size_t last = script[i - 1].line;
        const bool is_full =
            static_cast<double>(lines[last - 1].size()) >= kFullLine * static_cast<double>(longest);
        const bool runs_on =
            are_cues || (script[i].line == last + 1 && (is_full || starts_small(script[i].text)));
        if (script[i].line != last && !(is_prose && runs_on)) {
            script[i].starts_sentence = true;
        }
    }
}

/// How many words from the first are in brackets, or are a speaker's name, or a time stamp.
std::size_t aside_length(std::span<const ScriptWord> words, bool starts_line) {
    const std::string opening = words[0].before + words[0].text;
    const std::size_t bracket = opening.find_first_of("[({<");
    const bool is_bracketed =
        bracket != kNowhere && !is_sayable(std::string_view(opening).substr(0, bracket));
    const std::size_t most = is_bracketed  ? kLongestAsideWords
                             : starts_line ? kLongestNameWords
                                           : 0;
    for (std::size_t i = 0; i < std::min(most, words.size()); ++i) {
        if (is_bracketed ? (words[i].text + words[i].after).find_first_of("])}>") != kNowhere
                         : ends_with_mark(words[i].text, U":")) {
            return i + 1;
        }
    }
    return starts_line && is_time_stamp(words[0].text) ? 1 : 0;
}

void mark_asides(Script& script) {
    for (std::size_t i = 0; i < script.size(); ++i) {
        const std::span rest = std::span(script).subspan(i);
        const bool starts_line =
            i == 0 || script[i - 1].line != script[i].line ||
            (script[i - 1].is_aside && !ends_with_mark(script[i - 1].text, U":"));
        for (ScriptWord& word : rest.first(aside_length(rest, starts_line))) {
            word.is_aside = true;
        }
    }
}

}  // namespace

Script parse_script(std::string_view text) {
    std::vector<std::string> lines = lines_of(text);
    const bool are_cues = std::ranges::any_of(lines, is_cue_timing);
    if (are_cues) {
        keep_cue_text(lines);
    }
    Script script;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        add_words(lines[i], i + 1, script);
    }
    mark_sentences(script);
    mark_lines(lines, are_cues, script);
    mark_asides(script);
    return script;
}

Script script_of(const Words& words) {
    Script script;
    for (const Word& word : words) {
        // A reference's choice may be several words, or none.
        for (const std::string_view field : text::split(word.text)) {
            if (field != kUnscored) {
                script.push_back({.text = std::string(field), .is_aside = !is_sayable(field)});
            }
        }
    }
    mark_sentences(script);
    return script;
}

std::string written(const Script& script, std::size_t first, std::size_t end) {
    std::string line;
    for (std::size_t i = first; i < end; ++i) {
        line += script[i].before + script[i].text + script[i].after;
    }
    return line.starts_with(' ') ? line.substr(1) : line;
}

}  // namespace leeward::aligning
