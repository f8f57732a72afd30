#include "jobs/figures.h"

namespace leeward::jobs {
namespace {

/// The `action` and `reason` of a file's JSON.
std::pair<const char*, Figures> words_for(Action action) {
    switch (action) {
        case Action::kRewritten:
            return {"cleaned", {}};
        case Action::kCopiedUnchanged:
            return {"copied", "no wind"};
        case Action::kCopiedMute:
            return {"copied", "no sound"};
        case Action::kCopiedOther:
            return {"copied", "not a recording"};
        case Action::kKept:
            return {"kept", {}};
        case Action::kFailed:
            break;
    }
    return {"failed", {}};
}

}  // namespace

Figures figures_of(const CleanReport& report) {
    const auto or_null = [](const std::string& text) {
        return text.empty() ? Figures() : Figures(text);
    };
    Figures files = Figures::array();
    for (const CleanedFile& file : report.files) {
        const auto [action, reason] = words_for(file.action);
        files.push_back({{"name", file.input.string()},
                         {"output", file.output.string()},
                         {"action", action},
                         {"reason", file.error.empty() ? reason : Figures(file.error)},
                         {"seconds", file.seconds},
                         {"cleaned_seconds", file.cleaned_seconds},
                         {"removed_share", file.removed_share},
                         {"notes", file.notes},
                         {"report", or_null(file.page.string())}});
    }
    return {{"files", files}};
}

Figures figures_of(const ComparisonReport& report) {
    const auto object = [](const Scores& scores) {
        return Figures{{"snr", scores.snr},
                       {"segmental_snr", scores.segmental_snr},
                       {"si_sdr", scores.si_sdr}};
    };
    Figures json = object(report.mean);
    for (const FileScores& file : report.files) {
        json["files"].emplace_back(object(file.scores))["name"] = file.name;
    }
    return json;
}

Figures figures_of(const ScoreReport& report) {
    const auto object = [](const ErrorCounts& counts) {
        return Figures{{"words", counts.words},
                       {"substitutions", counts.substitutions},
                       {"deletions", counts.deletions},
                       {"insertions", counts.insertions},
                       {"accuracy", counts.accuracy() ? Figures(*counts.accuracy()) : Figures()}};
    };
    Figures json = object(report.total);
    json["missing"] = report.missing.size();
    json["unknown"] = report.unknown.size();
    Figures& utterances = json["utterances"] = Figures::array();
    for (const auto& [id, counts] : report.utterances) {
        utterances.emplace_back(object(counts))["id"] = id;
    }
    return json;
}

Figures figures_of(const DetectionReport& report) {
    Figures files = Figures::array();
    for (const auto& [path, found] : report.files) {
        Figures gusts = Figures::array();
        for (const auto& [time, level_db] : found.gusts) {
            gusts.push_back({{"start", time.start}, {"end", time.end}, {"level_db", level_db}});
        }
        files.push_back({{"name", path.string()},
                         {"seconds", found.seconds},
                         {"windy_seconds", found.windy_seconds()},
                         {"level_db", found.level_db},
                         {"gusts", gusts}});
    }
    return {{"files", files}};
}

}  // namespace leeward::jobs
