#include "jobs/oracle.h"

#include "corpus/text_files.h"
#include "dsp/levels.h"
#include "media/audio_reader.h"
#include "transcript/text.h"
#include "wind/subtraction.h"

namespace leeward::jobs {
namespace {

std::vector<Interval> parse_labels(std::string_view labels) {
    std::vector<Interval> speech;
    text::for_each_line(labels, [&](text::Fields line) {
        if (line[0] == "\\") {  // the frequencies of the label above
            return;
        }
        const auto start = text::number(line[0]);
        const auto end = line.size() > 1 ? text::number(line[1]) : std::nullopt;
        if (!start || !end || *end < *start) {
            throw std::runtime_error("expected START END in seconds, with a point in its numbers");
        }
        speech.push_back({*start, *end});
    });
    std::ranges::sort(speech, {}, &Interval::start);
    return speech;
}

}  // namespace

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
