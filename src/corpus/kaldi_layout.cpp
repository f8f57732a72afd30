#include "corpus/kaldi_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>
#include <set>

#include "corpus/text_files.h"
#include "transcript/text.h"

namespace leeward::corpus {
namespace {

namespace fs = std::filesystem;
using text::Fields;

constexpr std::size_t kLongestEntryBytes = 4096;

void for_each_entry(const Path& path, const std::function<void(Fields)>& visit) {
    if (fs::exists(path)) {
        parse_table(path, [&](const std::string& table) {
            std::set<std::string_view> ids;
            text::for_each_line(table, [&](Fields line) {
                if (line.size() < 2 || !ids.insert(line[0]).second) {
                    throw std::runtime_error(
                        fmt::format("{} comes twice, or has nothing after it", line[0]));
                }
                visit(line);
            });
        });
    }
}

/// The file that an entry reads: it is a path, or a command that does no more than decode one.
Recording parse_source(const std::string& entry) {
    static const std::string program = R"((?:\S*/)?)";
    static const std::string file =
        R"re((?:"([^"$`]+)"|'([^']+)'|([^-\s|;&<>$`'"][^\s|;&<>$`'"]*)))re";
    static const std::string format = R"((?:\s+-[tbrec]\s*[\w-]+)*)";
    static const std::array<std::regex, 4> commands{
        std::regex(program + R"((?:flac(?:\s+-[cds]+)+|cat)()\s+)" + file + R"(\s*\|)"),
        std::regex(program + R"(sph2pipe(?:\s+-f\s+\w+|\s+-p|\s+-c\s+([12]))*\s+)" + file +
                   R"(\s*\|)"),
        std::regex(program + "sox()" + format + R"(\s+)" + file + format + R"(\s+-\s*\|)"),
        std::regex(program + R"(ffmpeg()(?:\s+-(?:v|loglevel)\s+\w+)?\s+-i\s+)" + file +
                   R"((?:\s+-(?:ar|ac|f|acodec)\s+\w+)*\s+-\s*\|)")};
    if (!entry.ends_with('|')) {
        return {entry};
    }
    for (const std::regex& command : commands) {
        if (std::smatch match;
            entry.size() < kLongestEntryBytes && std::regex_match(entry, match, command)) {
            return {
                match.str(2) + match.str(3) + match.str(4),
                match.length(1) > 0 ? std::optional(std::stoul(match.str(1)) - 1) : std::nullopt};
        }
    }
    throw std::runtime_error(
        "this is a shell command, which is never run; give the audio file's path");
}

/// Kaldi's paths are relative to where its recipe runs, which is the working folder or one above
/// the data.
Path locate(const Path& path, const Path& folder) {
    for (Path base = fs::absolute(folder); base != base.root_path(); base = base.parent_path()) {
        if (fs::exists(base / path)) {
            return base / path;
        }
    }
    return fs::absolute(path);
}

}  // namespace

std::vector<Recording> read_kaldi_recordings(const Path& folder) {
    std::map<std::string, std::string, std::less<>> speakers;
    for_each_entry(folder / "utt2spk", [&](Fields line) { speakers.emplace(line[0], line[1]); });
    const auto segment = [&](std::string_view id) {
        return Segment{std::string(id), speakers.try_emplace(std::string(id), id).first->second};
    };
    const bool segmented = fs::exists(folder / "segments");
    std::map<std::string, Recording, std::less<>> recordings;
    for_each_entry(folder / "wav.scp", [&](Fields line) {
        Recording recording = parse_source({line[1].begin(), line.back().end()});
        recording.path = locate(recording.path, folder);
        if (!segmented) {
            recording.segments = {segment(line[0])};
        }
        recordings.emplace(line[0], std::move(recording));
    });
    for_each_entry(folder / "segments", [&](Fields line) {
        const auto start = line.size() == 4 ? text::number(line[2]) : std::nullopt;
        const auto end = text::number(line.back());
        if (!start || !end || *start < 0 || (*end < *start && *end != -1)) {
            throw std::runtime_error("expected UTTERANCE RECORDING START END");
        }
        const auto found = recordings.find(line[1]);
        if (found == recordings.end()) {
            throw std::runtime_error(fmt::format("{} is not in wav.scp", line[1]));
        }
        Interval& span = found->second.segments.emplace_back(segment(line[0])).span;
        span = {*start, *end == -1 ? span.end : *end};
    });
    std::vector<Recording> result;
    for (auto& [id, recording] : recordings) {
        std::ranges::stable_sort(recording.segments, {},
                                 [](const Segment& part) { return part.span.start; });
        if (!recording.segments.empty()) {
            result.push_back(std::move(recording));
        }
    }
    return result;
}

}  // namespace leeward::corpus
