#include "transcript/formats.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "transcript/text.h"

namespace leeward {
namespace {

using text::Fields;

constexpr std::string_view kNoWord = "@";

bool is_comment(Fields line) { return line[0].starts_with(";;"); }

bool is_ctm(Fields line) {
    return line.size() >= 5 && line.size() <= 8 && text::number(line[2]) && text::number(line[3]);
}

bool is_stm(Fields line) {
    return line.size() >= 5 && text::number(line[3]) && text::number(line[4]);
}

bool is_trn(Fields line) {
    return line.back().size() > 2 && line.back().starts_with('(') && line.back().ends_with(')');
}

void add_ctm_line(Fields line, Transcript& transcript) {
    if (!is_ctm(line)) {
        throw std::runtime_error(
            "expected ID CHANNEL START DURATION WORD [CONFIDENCE], with a point in its numbers");
    }
    const double start = *text::number(line[2]);
    Word word{.text = std::string(line[4]),
              .time = checked_interval(start, start + *text::number(line[3])),
              .channel = std::string(line[1])};
    if (line.size() > 5 && line[5] != "NA") {
        const std::optional<double> confidence = text::number(line[5]);
        if (!confidence) {
            throw std::runtime_error(fmt::format("the confidence {} is not a number", line[5]));
        }
        if (*confidence >= 0) {  // SCTK writes -1 for none
            word.confidence = confidence;
        }
    }
    Words& words = transcript[std::string(line[0])];
    if (word.text != kNoWord && word.text != "<eps>") {
        append(words, std::move(word));
    }
}

void append_unless_boundary(Words& words, std::string_view field) {
    if (field != "<s>" && field != "</s>") {
        append(words, {.text = std::string(field)});
    }
}

Words to_words(Fields fields) {
    Words words;
    for (const std::string_view field : fields) {
        append_unless_boundary(words, field);
    }
    return words;
}

/// From what stands between the braces of `{ a / b c / @ }`.
Word choice_of(std::string_view inside) {
    std::vector<std::string> ways;
    for (std::size_t at = 0; at <= inside.size();) {
        const std::size_t end = std::min(inside.find('/', at), inside.size());
        std::vector<std::string_view> way = text::split(inside.substr(at, end - at));
        std::erase(way, kNoWord);
        ways.push_back(fmt::format("{}", fmt::join(way, " ")));
        at = end + 1;
    }
    return {.text = ways[0], .alternatives = {ways.begin() + 1, ways.end()}};
}

/// As NIST's formats have them, with or without spaces. Braces around anything else are only words.
Words with_choices(Fields fields) {
    Words words;
    const auto add_plain = [&](std::string_view plain) {
        for (const std::string_view field : text::split(plain)) {
            if (field != kNoWord) {
                append_unless_boundary(words, field);
            }
        }
    };
    const std::string_view all =
        fields.empty() ? "" : std::string_view(fields[0].begin(), fields.back().end());
    std::size_t done = 0;
    for (std::size_t open = all.find('{'), next = 0; open != std::string_view::npos;
         open = all.find('{', next)) {
        next = std::min(all.find_first_of("{}", open + 1), all.size());
        const std::string_view inside = all.substr(open + 1, next - open - 1);
        if (next == all.size() || inside.find('/') == std::string_view::npos) {
            continue;
        }
        if (all[next] == '{') {
            throw std::runtime_error("a choice between { and } cannot hold another");
        }
        add_plain(all.substr(done, open - done));
        append(words, choice_of(inside));
        done = next + 1;
    }
    add_plain(all.substr(done));
    return words;
}

void add_utterance(std::string_view id, Words words, Transcript& transcript) {
    if (!transcript.emplace(id, std::move(words)).second) {
        throw std::runtime_error(fmt::format("the ID {} comes twice", id));
    }
}

void add_stm_line(Fields line, Transcript& transcript) {
    if (!is_stm(line)) {
        throw std::runtime_error(
            "expected ID CHANNEL SPEAKER START END WORDS, with a point in its numbers");
    }
    const Interval turn = checked_interval(*text::number(line[3]), *text::number(line[4]));
    const bool has_labels = line.size() > 5 && line[5].starts_with('<') && line[5].ends_with('>');
    Words said = with_choices(line.subspan(has_labels ? 6 : 5));
    said.resize(std::max<std::size_t>(said.size(), 1));
    Words& words = transcript[std::string(line[0])];
    for (Word& word : said) {
        word.channel = line[1];
        word.turn = turn;
        append(words, std::move(word));
    }
}

std::string ctm_lines(const std::string& id, const Words& words) {
    std::string lines;
    for (const Word& word : with_times(words)) {
        const Interval time = *word.time;
        lines +=
            fmt::format("{} {} {:.3f} {:.3f} {}", id, word.channel.empty() ? "1" : word.channel,
                        time.start, time.end - time.start, word.text);
        lines += word.confidence ? fmt::format(" {:.3f}\n", *word.confidence) : "\n";
    }
    return lines;
}

}  // namespace

TranscriptFormat guess_format(std::string_view text) {
    std::size_t lines = 0;
    std::size_t ctm = 0;
    std::size_t stm = 0;
    std::size_t trn = 0;
    text::for_each_line(text, [&](Fields line) {
        if (!is_comment(line)) {
            ++lines;
            // Text may have numbers in the same places, but seldom with decimals.
            const auto has_point = [&](std::size_t i) {
                return line[i].find('.') != std::string_view::npos;
            };
            const bool is_segment = is_stm(line) && has_point(4) && !has_point(2) &&
                                    *text::number(line[3]) < *text::number(line[4]);
            stm += is_segment ? 1 : 0;
            ctm += !is_segment && is_ctm(line) && has_point(3) ? 1 : 0;
            trn += is_trn(line) ? 1 : 0;
        }
    });
    if (2 * ctm > lines) {
        return TranscriptFormat::kCtm;
    }
    if (2 * stm > lines) {
        return TranscriptFormat::kStm;
    }
    return 2 * trn > lines ? TranscriptFormat::kTrn : TranscriptFormat::kText;
}

Transcript parse_transcript(std::string_view text, TranscriptFormat format) {
    Transcript transcript;
    text::for_each_line(text, [&](Fields line) {
        if (is_comment(line)) {
            return;
        }
        if (format == TranscriptFormat::kCtm) {
            add_ctm_line(line, transcript);
        } else if (format == TranscriptFormat::kStm) {
            add_stm_line(line, transcript);
        } else if (format == TranscriptFormat::kText) {
            add_utterance(line[0], to_words(line.subspan(1)), transcript);
        } else if (is_trn(line)) {
            add_utterance(line.back().substr(1, line.back().size() - 2),
                          with_choices(line.first(line.size() - 1)), transcript);
        } else {
            throw std::runtime_error("expected WORDS (ID)");
        }
    });
    if (format == TranscriptFormat::kCtm || format == TranscriptFormat::kStm) {
        for (auto& [id, words] : transcript) {
            std::ranges::stable_sort(words, {}, [](const Word& word) {
                return (word.time ? word.time : word.turn)->start;
            });
        }
    }
    return transcript;
}

Words parse_words(std::string_view text) { return to_words(text::split(text)); }

std::string print_transcript(const Transcript& transcript, TranscriptFormat format) {
    std::string printed;
    for (const auto& [id, words] : transcript) {
        if (format == TranscriptFormat::kCtm) {
            Words sorted = words;
            std::ranges::stable_sort(sorted, {}, &Word::channel);
            printed += ctm_lines(id, sorted);
        } else if (format == TranscriptFormat::kText) {
            printed += id;
            std::ranges::for_each(words, [&](const Word& word) { printed += ' ' + word.text; });
            printed += '\n';
        } else {
            std::ranges::for_each(words, [&](const Word& word) { printed += word.text + ' '; });
            printed += '(' + id + ")\n";
        }
    }
    return printed;
}

}  // namespace leeward
