#include "adapters/cli/tables.h"

#include <fmt/format.h>

namespace leeward::cli {

std::string table_of(const jobs::CleanReport& report) {
    std::string lines;
    for (const jobs::CleanedFile& file : report.files) {
        lines += io::about(file.input, jobs::summary_of(file)) + '\n';
    }
    return lines;
}

std::string table_of(const jobs::ComparisonReport& report) {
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

std::string table_of(const ScoreReport& report) {
    const ErrorCounts& total = report.total;
    const std::optional<double> accuracy = total.accuracy();
    return fmt::format(
        "   words  substitutions  deletions  insertions  accuracy %\n{:8} {:14} {:10} {:11} "
        "{:>11}\n",
        total.words, total.substitutions, total.deletions, total.insertions,
        accuracy ? fmt::format("{:.2f}", *accuracy) : "-");
}

std::string table_of(const jobs::DetectionReport& report) {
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

}  // namespace leeward::cli
