#include "jobs/voices.h"

#include <algorithm>

namespace leeward::jobs {

std::map<std::string, std::string> voices_of(const std::vector<corpus::Recording>& recordings) {
    const bool in_one_folder = std::ranges::all_of(recordings, [&](const corpus::Recording& one) {
        return one.path.parent_path() == recordings[0].path.parent_path();
    });
    std::map<std::string, std::string> voices;
    for (const corpus::Recording& recording : recordings) {
        for (const corpus::Segment& segment : recording.segments) {
            const bool is_named =
                !segment.speaker.empty() && segment.speaker != segment.id &&
                !(in_one_folder && segment.speaker == recording.path.parent_path().string());
            voices[segment.id] =
                is_named ? "speaker " + segment.speaker : "recording " + recording.segments[0].id;
        }
    }
    return voices;
}

std::vector<VoiceGroup> group_by_speaker(const std::vector<corpus::Recording>& recordings) {
    constexpr std::size_t kRecordings = 64;
    std::vector<VoiceGroup> groups;
    std::map<std::string, VoiceGroup> by_speaker;
    for (const corpus::Recording& recording : recordings) {
        const std::vector<corpus::Segment>& segments = recording.segments;
        if (!segments.empty() && std::ranges::all_of(segments, [&](const corpus::Segment& one) {
                return one.speaker == segments[0].speaker;
            })) {
            by_speaker[segments[0].speaker].push_back(&recording);
        } else {
            groups.push_back({&recording});
        }
    }
    for (const auto& [speaker, own] : by_speaker) {
        for (std::size_t i = 0; i < own.size(); ++i) {
            if (i == 0 || (i % kRecordings == 0 && own.size() - i >= kRecordings / 2)) {
                groups.emplace_back();
            }
            groups.back().push_back(own[i]);
        }
    }
    return groups;
}

}  // namespace leeward::jobs
