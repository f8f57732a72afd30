#include "corpus/kaldi_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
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

/// The times and the channel in a line of `segments`. Kaldi counts channels from 0; NIST's A and B
/// are taken too.
std::pair<Interval, std::optional<std::size_t>> parse_place(Fields line) {
    const bool fits = line.size() == 4 || line.size() == 5;
    const auto start = fits ? text::number(line[2]) : std::nullopt;
    const auto end = fits ? text::number(line[3]) : std::nullopt;
    const std::string_view name = line.size() == 5 ? line[4] : "0";
    const auto channel =
        name == "A" || name == "B" ? name[0] - 'A' : text::number(name).value_or(-1);
    if (!start || !end || *start < 0 || (*end < *start && *end != -1) || channel < 0 ||
        channel > 1000 || channel != std::floor(channel)) {
        throw std::runtime_error("expected UTTERANCE RECORDING START END [CHANNEL]");
    }
    return {{*start, *end == -1 ? Segment().span.end : *end},
            line.size() == 5 ? std::optional(static_cast<std::size_t>(channel)) : std::nullopt};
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
    std::map<std::pair<std::string, std::optional<std::size_t>>, Recording> by_channel;
    for_each_entry(folder / "segments", [&](Fields line) {
        const auto [span, channel] = parse_place(line);
        const auto found = recordings.find(line[1]);
        if (found == recordings.end()) {
            throw std::runtime_error(fmt::format("{} is not in wav.scp", line[1]));
        }
        // A command that picks a channel leaves no other.
        const auto wanted = found->second.channel ? found->second.channel : channel;
        Recording& recording =
            by_channel.try_emplace({found->first, wanted}, Recording{found->second.path, wanted})
                .first->second;
        recording.segments.emplace_back(segment(line[0])).span = span;
    });
    for (auto& [id, recording] : recordings) {
        by_channel.try_emplace({id, std::nullopt}, std::move(recording));
    }
    std::vector<Recording> result;
    for (auto& [place, recording] : by_channel) {
        std::ranges::stable_sort(recording.segments, {},
                                 [](const Segment& part) { return part.span.start; });
        if (!recording.segments.empty()) {
            result.push_back(std::move(recording));
        }
    }
    return result;
}

}  // namespace leeward::corpus
