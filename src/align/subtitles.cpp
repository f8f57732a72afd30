#include "align/subtitles.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "align/spelling.h"

namespace leeward::aligning {
namespace {

constexpr std::size_t kLineCharacters = 42;
constexpr double kLongestCueSeconds = 7;
constexpr double kShortestCueSeconds = 0.8;
/// A pause as long as this always ends a cue.
constexpr double kLongPauseSeconds = 0.7;
/// What a break gains from a comma, and loses by being far from the middle, as seconds of pause.
constexpr double kClauseWorth = 0.3;
constexpr double kImbalanceCost = 0.5;

using TimedWords = std::span<const TimedWord>;

class CueMaker {
public:
    explicit CueMaker(const TimedScript& timed) : timed_(timed) {}

    void add_sentence(TimedWords words) {
        for (std::size_t first = 0, end = 1; end <= words.size(); ++end) {
            if (end == words.size() || pause_before(words, end) >= kLongPauseSeconds) {
                add_phrase(words.subspan(first, end - first));
                first = end;
            }
        }
    }

    std::vector<Cue> cues;

private:
    static double pause_before(TimedWords words, std::size_t word) {
        return words[word].time.start - words[word - 1].time.end;
    }

    /// Of the places for which `allows` holds; 0 if there is none.
    template <class Allows>
    std::size_t best_break(TimedWords words, Allows allows) const {
        std::pair<double, std::size_t> best{-1e9, 0};
        for (std::size_t at = 1; at < words.size(); ++at) {
            const ScriptWord& last = timed_.script[words[at - 1].number];
            const double place = static_cast<double>(at) / static_cast<double>(words.size());
            const double worth =
                pause_before(words, at) +
                (ends_with_mark(last.text + last.after, kClauseMarks) ? kClauseWorth : 0) -
                kImbalanceCost * (2 * place - 1) * (2 * place - 1);
            best = allows(at) ? std::max(best, {worth, at}) : best;
        }
        return best.second;
    }

    bool fits_line(TimedWords words) const {
        return words.size() <= kLineCharacters &&
               length_of(timed_.text_of(words)) <= kLineCharacters;
    }

    void add_phrase(TimedWords words) {
        const Interval time{words.front().time.start, words.back().time.end};
        if (words.size() == 1 || time.end - time.start <= kLongestCueSeconds) {
            if (words.size() == 1 || fits_line(words)) {
                cues.push_back({time, {timed_.text_of(words)}});
                return;
            }
            const std::size_t at = best_break(words, [&](std::size_t i) {
                return fits_line(words.first(i)) && fits_line(words.subspan(i));
            });
            if (at > 0) {
                cues.push_back(
                    {time, {timed_.text_of(words.first(at)), timed_.text_of(words.subspan(at))}});
                return;
            }
        }
        // Each side keeps a share of the words, which bounds the depth.
        const std::size_t at = best_break(words, [&](std::size_t i) {
            return std::min(i, words.size() - i) >= words.size() / 8;
        });
        add_phrase(words.first(at));
        add_phrase(words.subspan(at));
    }

    const TimedScript& timed_;
};

/// SRT has no escapes. An unseen word joiner keeps a player from taking text for a tag or a time.
std::string srt_text(std::string_view line) {
    std::string safe;
    for (std::size_t i = 0; i < line.size(); ++i) {
        safe += line[i];
        const bool opens = (line[i] == '<' || line[i] == '{' || line[i] == '\\') &&
                           i + 1 < line.size() && line[i + 1] != ' ';
        safe += opens || line.substr(i).starts_with("->") ? "\u2060" : "";
    }
    return safe;
}

std::string webvtt_text(std::string_view line) {
    std::string safe;
    for (const char c : line) {
        safe += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
    }
    return safe;
}

std::string print_cues(std::span<const Cue> cues, char point,
                       std::string (*escaped)(std::string_view)) {
    std::string printed;
    std::size_t number = 0;
    for (const Cue& cue : cues) {
        printed += fmt::format("{}\n{} --> {}\n", ++number, clock_time(cue.time.start, point),
                               clock_time(cue.time.end, point));
        for (const std::string& line : cue.lines) {
            printed += escaped(line) + '\n';
        }
        printed += '\n';
    }
    return printed;
}

}  // namespace

std::vector<Cue> make_cues(const TimedScript& timed) {
    CueMaker maker(timed);
    for (const TimedWords sentence : timed.sentences()) {
        maker.add_sentence(sentence);
    }
    std::vector<Cue>& cues = maker.cues;
    for (std::size_t i = 0; i < cues.size(); ++i) {
        const double latest = i + 1 < cues.size() ? cues[i + 1].time.start : timed.seconds;
        cues[i].time.end =
            std::max(cues[i].time.end, std::min(cues[i].time.start + kShortestCueSeconds, latest));
    }
    return cues;
}

std::string print_srt(std::span<const Cue> cues) { return print_cues(cues, ',', srt_text); }

std::string print_webvtt(std::span<const Cue> cues) {
    return "WEBVTT\n\n" + print_cues(cues, '.', webvtt_text);
}

std::string clock_time(double seconds, char point) {
    const long long ms = std::llround(std::max(seconds, 0.0) * 1000);
    return fmt::format("{:02}:{:02}:{:02}{}{:03}", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60,
                       point, ms % 1000);
}

}  // namespace leeward::aligning
