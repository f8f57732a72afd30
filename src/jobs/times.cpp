#include "jobs/times.h"

#include <limits>

#include "corpus/text_files.h"
#include "dsp/levels.h"
#include "media/audio_reader.h"
#include "transcript/text.h"
#include "wind/methods/subtraction.h"

namespace leeward::jobs {
namespace {

std::vector<Interval> parse_labels(std::string_view labels) {
    std::vector<Interval> times;
    text::for_each_line(labels, [&](text::Fields line) {
        if (line[0] == "\\") {  // the frequencies of the label above
            return;
        }
        const auto start = text::number(line[0]);
        const auto end = line.size() > 1 ? text::number(line[1]) : std::nullopt;
        if (!start || !end || *end < *start) {
            throw std::runtime_error("expected START END in seconds, with a point in its numbers");
        }
        times.push_back({*start, *end});
    });
    std::ranges::sort(times, {}, &Interval::start);
    return times;
}

[[noreturn]] void refuse_range() {
    throw std::invalid_argument(
        "give START-END, such as 2.5-10 or 1:02-1:10, with the end after the start");
}

std::vector<std::string> split_at(std::string_view text, char separator) {
    std::vector<std::string> parts(1);
    for (const char c : text) {
        if (c == separator) {
            parts.emplace_back();
        } else if (c != ' ') {
            parts.back() += c;
        }
    }
    return parts;
}

double parse_clock(std::string_view text) {
    const std::vector<std::string> parts = split_at(text, ':');
    double seconds = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::optional<double> number = text::number(parts[i]);
        if (!number || i > 2 || (i > 0 && *number >= 60)) {
            refuse_range();
        }
        seconds = 60 * seconds + *number;
    }
    return seconds;
}

}  // namespace

Interval checked_range(Interval range) {
    if (!(range.start >= 0 && range.start < range.end)) {
        refuse_range();
    }
    return range;
}

Interval parse_range(std::string_view text) {
    const std::vector<std::string> ends = split_at(text, '-');
    if (ends.size() != 2) {
        refuse_range();
    }
    return checked_range({parse_clock(ends[0]), ends[1].empty()
                                                    ? std::numeric_limits<double>::infinity()
                                                    : parse_clock(ends[1])});
}

void Times::add(const std::string& text) {
    if (text.find_first_not_of("0123456789.:,- ") != std::string::npos) {
        files_.emplace_back(text);
        return;
    }
    for (const std::string& range : split_at(text, ',')) {
        add(parse_range(range));
    }
}

std::vector<Interval> Times::read() const {
    std::vector<Interval> all = ranges_;
    for (const Path& file : files_) {
        std::ranges::copy(corpus::parse_table(file, parse_labels), std::back_inserter(all));
    }
    return all;
}

std::vector<Interval> read_oracle(const Path& oracle, const Path& name) {
    Path path = name.empty() ? oracle : oracle / name;
    if (!name.empty() && !std::filesystem::exists(path)) {
        path.replace_extension(".txt");
    }
    if (io::extension_of(path) == ".txt") {
        return corpus::parse_table(path, parse_labels);
    }
    media::AudioReader reader(path, 16000);
    std::vector<float> powers;
    for (ConstMatrixView audio; (audio = reader.read(160)).columns > 0;) {
        powers.push_back(static_cast<float>(energy(audio)));
    }
    return speech_in_clean_signal(powers);
}

}  // namespace leeward::jobs
