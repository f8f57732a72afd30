#include "cli/scores_text.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace leeward::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string printed(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// The `action` and `reason` of a file's JSON.
std::pair<const char*, Json> words_for(jobs::Action action) {
    switch (action) {
        case jobs::Action::kRewritten:
            return {"cleaned", {}};
        case jobs::Action::kCopiedUnchanged:
            return {"copied", "no wind"};
        case jobs::Action::kCopiedMute:
            return {"copied", "no sound"};
        case jobs::Action::kCopiedOther:
            return {"copied", "not a recording"};
        case jobs::Action::kKept:
            return {"kept", {}};
        case jobs::Action::kFailed:
            break;
    }
    return {"failed", {}};
}

}  // namespace

std::string scores_as_table(const jobs::CleanReport& report) {
    std::string lines;
    for (const jobs::CleanedFile& file : report.files) {
        lines += io::about(file.input, jobs::summary_of(file)) + '\n';
    }
    return lines;
}

std::string scores_as_json(const jobs::CleanReport& report) {
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    Json files = Json::array();
    for (const jobs::CleanedFile& file : report.files) {
        const auto [action, reason] = words_for(file.action);
        files.push_back({{"name", file.input.string()},
                         {"output", file.output.string()},
                         {"action", action},
                         {"reason", file.error.empty() ? reason : Json(file.error)},
                         {"seconds", file.seconds},
                         {"cleaned_seconds", file.cleaned_seconds},
                         {"removed_share", file.removed_share},
                         {"notes", file.notes},
                         {"report", or_null(file.page.string())}});
    }
    return printed({{"files", files}});
}

std::string scores_as_table(const jobs::ComparisonReport& report) {
    const auto row = [](const Scores& scores, const std::string& name) {
        return fmt::format("{:8.2f} {:11.2f} {:11.2f}  {}\n", scores.snr, scores.segmental_snr,
                           scores.si_sdr, name);
    };
    std::string table = "  SNR dB   segSNR dB   SI-SDR dB\n";
    for (const jobs::FileScores& file : report.files) {
        table += row(file.scores, file.name);
    }
    if (report.files.size() > 1) {
        table += row(report.mean, fmt::format("mean of {} files", report.files.size()));
    }
    return table;
}

std::string scores_as_json(const jobs::ComparisonReport& report) {
    const auto object = [](const Scores& scores) {
        return Json{{"snr", scores.snr},
                    {"segmental_snr", scores.segmental_snr},
                    {"si_sdr", scores.si_sdr}};
    };
    Json json = object(report.mean);
    for (const jobs::FileScores& file : report.files) {
        json["files"].emplace_back(object(file.scores))["name"] = file.name;
    }
    return printed(json);
}

std::string scores_as_table(const ScoreReport& report) {
    const ErrorCounts& total = report.total;
    const std::optional<double> accuracy = total.accuracy();
    return fmt::format(
        "   words  substitutions  deletions  insertions  accuracy %\n{:8} {:14} {:10} {:11} "
        "{:>11}\n",
        total.words, total.substitutions, total.deletions, total.insertions,
        accuracy ? fmt::format("{:.2f}", *accuracy) : "-");
}

std::string scores_as_json(const ScoreReport& report) {
    const auto object = [](const ErrorCounts& counts) {
        return Json{{"words", counts.words},
                    {"substitutions", counts.substitutions},
                    {"deletions", counts.deletions},
                    {"insertions", counts.insertions},
                    {"accuracy", counts.accuracy() ? Json(*counts.accuracy()) : Json()}};
    };
    Json json = object(report.total);
    json["missing"] = report.missing.size();
    json["unknown"] = report.unknown.size();
    Json& utterances = json["utterances"] = Json::array();
    for (const auto& [id, counts] : report.utterances) {
        utterances.emplace_back(object(counts))["id"] = id;
    }
    return printed(json);
}

std::string scores_as_table(const jobs::DetectionReport& report) {
    constexpr std::size_t kMostListed = 3;  // of each file's gusts, when there are several files
    const auto clock = [](double seconds) {
        const long tenths = std::lround(10 * seconds);
        return fmt::format("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
    };
    std::string table = "wind       level  windy    length  file, and its gusts\n";
    for (const auto& [path, found] : report.files) {
        std::vector<Detection::Gust> gusts = found.gusts;
        table +=
            fmt::format("{:8} {:+4.0f} dB {:5.0f}% {:>9}  {}\n",
                        gusts.empty() ? "none" : jobs::force_of(found.level_db), found.level_db,
                        100 * found.windy_seconds() / std::max(found.seconds, 1e-9),
                        clock(found.seconds), path.string());
        if (report.files.size() > 1 && gusts.size() > kMostListed) {
            std::ranges::stable_sort(gusts, std::greater(), &Detection::Gust::level_db);
            gusts.resize(kMostListed);
            std::ranges::sort(gusts, {},
                              [](const Detection::Gust& gust) { return gust.time.start; });
        }
        for (const auto& [time, level_db] : gusts) {
            table += fmt::format("{:9}{:+4.0f} dB{:21}{} to {}\n", "", level_db, "",
                                 clock(time.start), clock(time.end));
        }
        if (gusts.size() < found.gusts.size()) {
            table += fmt::format("{:37}and {} weaker\n", "", found.gusts.size() - gusts.size());
        }
    }
    return table;
}

std::string scores_as_json(const jobs::DetectionReport& report) {
    Json files = Json::array();
    for (const auto& [path, found] : report.files) {
        Json gusts = Json::array();
        for (const auto& [time, level_db] : found.gusts) {
            gusts.push_back({{"start", time.start}, {"end", time.end}, {"level_db", level_db}});
        }
        files.push_back({{"name", path.string()},
                         {"seconds", found.seconds},
                         {"windy_seconds", found.windy_seconds()},
                         {"level_db", found.level_db},
                         {"gusts", gusts}});
    }
    return printed({{"files", files}});
}

}  // namespace leeward::cli
