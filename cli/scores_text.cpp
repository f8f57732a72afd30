#include "cli/scores_text.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace leeward::cli {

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
    using Json = nlohmann::ordered_json;
    const auto object = [](const Scores& scores) {
        return Json{{"snr", scores.snr},
                    {"segmental_snr", scores.segmental_snr},
                    {"si_sdr", scores.si_sdr}};
    };
    Json json = object(report.mean);
    for (const jobs::FileScores& file : report.files) {
        json["files"].emplace_back(object(file.scores))["name"] = file.name;
    }
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace leeward::cli
