#include "transcript/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "transcript/text.h"

namespace leeward {
namespace {

using text::Fields;

constexpr std::string_view kNoWord = "@";
constexpr double kLatestSeconds = 1e10;

bool is_comment(Fields line) { return line[0].starts_with(";;"); }

bool is_ctm(Fields line) {
    return line.size() >= 5 && line.size() <= 8 && text::number(line[2]) && text::number(line[3]);
}

bool is_trn(Fields line) {
    return line.back().size() > 2 && line.back().starts_with('(') && line.back().ends_with(')');
}

Interval checked_interval(double start, double end) {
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

/// The length of a leading `{ a / b / @ }`, or 0. Braces around anything else are only words.
std::size_t choice_length(Fields fields) {
    if (fields[0] != "{") {
        return 0;
    }
    const auto close = std::find_if(fields.begin() + 1, fields.end(), [](std::string_view field) {
        return field == "}" || field == "{";
    });
    const Fields inside(fields.begin() + 1, close);
    if (close == fields.end() || *close == "{" || std::ranges::count(inside, "/") == 0) {
        return 0;
    }
    for (std::size_t i = 0; i <= inside.size(); ++i) {
        if ((i == inside.size() || inside[i] == "/") != (i % 2 == 1)) {
            throw std::runtime_error("each choice between { and } must be one word, or @");
        }
    }
    return inside.size() + 2;
}

Words to_words(Fields fields, bool with_choices) {
    Words words;
    while (!fields.empty()) {
        const std::size_t length = with_choices ? choice_length(fields) : 0;
        if (length == 0) {
            append(words, {.text = std::string(fields[0])});
        } else {
            Word& word = append(words, {});
            for (std::size_t i = 1; i < length; i += 2) {
                (i == 1 ? word.text : word.alternatives.emplace_back()) =
                    fields[i] == kNoWord ? "" : fields[i];
            }
        }
        fields = fields.subspan(std::max<std::size_t>(length, 1));
    }
    std::erase_if(words,
                  [](const Word& word) { return word.text == "<s>" || word.text == "</s>"; });
    return words;
}

void add_utterance(std::string_view id, Words words, Transcript& transcript) {
    if (!transcript.emplace(id, std::move(words)).second) {
        throw std::runtime_error(fmt::format("the ID {} comes twice", id));
    }
}

void add_whisper_words(const std::string& sentence, const Word& like, Words& words) {
    const std::string decoded = text::decode(sentence);
    for (const std::string_view field : text::split(decoded)) {
        if (std::string bare = text::without_punctuation(field); !bare.empty()) {
            append(words, like).text = std::move(bare);
        }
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
    std::size_t trn = 0;
    text::for_each_line(text, [&](Fields line) {
        if (!is_comment(line)) {
            ++lines;
            // Text may have numbers in the same places, but seldom with decimals.
            ctm += is_ctm(line) && line[3].find('.') != std::string_view::npos ? 1 : 0;
            trn += is_trn(line) ? 1 : 0;
        }
    });
    if (2 * ctm > lines) {
        return TranscriptFormat::kCtm;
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
        } else if (format == TranscriptFormat::kText) {
            add_utterance(line[0], to_words(line.subspan(1), false), transcript);
        } else if (is_trn(line)) {
            add_utterance(line.back().substr(1, line.back().size() - 2),
                          to_words(line.first(line.size() - 1), true), transcript);
        } else {
            throw std::runtime_error("expected WORDS (ID)");
        }
    });
    if (format == TranscriptFormat::kCtm) {
        for (auto& [id, words] : transcript) {
            std::ranges::stable_sort(words, {}, [](const Word& word) { return word.time->start; });
        }
    }
    return transcript;
}

Words parse_words(std::string_view text) { return to_words(text::split(text), false); }

Words parse_whisper(std::string_view json) {
    using Json = nlohmann::json;
    Words words;
    try {
        const Json file = Json::parse(json);
        if (!file.contains("segments")) {
            add_whisper_words(file.at("text"), {}, words);
            return words;
        }
        for (const Json& segment : file.at("segments")) {
            Word like;
            if (segment.contains("avg_logprob")) {
                like.confidence = std::exp(std::min(segment["avg_logprob"].get<double>(), 0.0));
            }
            if (!segment.contains("words") || segment["words"].empty()) {
                add_whisper_words(segment.at("text"), like, words);
                continue;
            }
            for (const Json& entry : segment["words"]) {
                Word word = like;
                if (entry.contains("start")) {
                    word.time = checked_interval(entry["start"], entry.at("end"));
                }
                if (entry.contains("probability")) {
                    word.confidence = entry["probability"].get<double>();
                }
                add_whisper_words(entry.at("word"), word, words);
            }
        }
    } catch (const Json::exception& error) {
        throw std::runtime_error(fmt::format("is not Whisper's JSON: {}", error.what()));
    }
    return words;
}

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
