#include "jobs/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "jobs/items.h"
#include "media/audio_reader.h"
#include "media/media_files.h"

namespace leeward::jobs {
namespace {

using io::FileError;

/// Lossy codecs pad their last frame.
constexpr double kPaddingSeconds = 0.15;

Scores compare_files(const Path& clean_path, const Path& processed_path,
                     const std::function<void()>& tick) {
    media::AudioReader clean(clean_path);
    const StreamFormat format = clean.format();
    media::AudioReader processed(processed_path, format.sample_rate);
    if (processed.format().channels != format.channels) {
        throw FileError(processed_path,
                        fmt::format("has {} channels, but {} has {}", processed.format().channels,
                                    clean_path.string(), format.channels));
    }
    Comparison comparison;
    const auto segment = static_cast<std::size_t>(Comparison::kSegmentSeconds * format.sample_rate);
    for (std::size_t unmatched = 0;; tick()) {
        const ConstMatrixView wanted = clean.read(segment);
        const ConstMatrixView got = processed.read(segment);
        const auto [common, longer] = std::minmax(wanted.columns, got.columns);
        if (longer == 0) {
            return io::naming_failures(clean_path, [&] { return comparison.scores(); });
        }
        comparison.add_segment(wanted.column_range(0, common), got.column_range(0, common));
        unmatched += longer - common;
        if (static_cast<double>(unmatched) > kPaddingSeconds * format.sample_rate) {
            throw FileError(
                processed_path,
                fmt::format("is {} than {}", got.columns < wanted.columns ? "shorter" : "longer",
                            clean_path.string()));
        }
    }
}

ComparisonReport compare_folders(const Path& clean, const Path& processed,
                                 const io::Observer& observer) {
    const std::vector<Path> names = media::list_media(clean);
    std::map<Path, Path> by_stem;
    for (const Path& name : media::list_media(processed)) {
        by_stem.emplace(Path(name).replace_extension(), name);
    }
    std::vector<std::optional<Scores>> scores(names.size());
    std::vector<Path> files;
    std::ranges::transform(names, std::back_inserter(files),
                           [&](const Path& name) { return clean / name; });
    const auto compare_one = [&](std::size_t i, const io::Observer& watcher) {
        const auto twin = by_stem.find(Path(names[i]).replace_extension());
        const bool exact = std::filesystem::exists(processed / names[i]) || twin == by_stem.end();
        scores[i] = compare_files(files[i], processed / (exact ? names[i] : twin->second),
                                  [&] { watcher.progress(0); });
    };
    for_each_item(files, OnFailure::kWarn, compare_one, observer);
    ComparisonReport report;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (const std::optional<Scores>& found = scores[i]) {
            report.files.push_back({names[i].generic_string(), *found});
        }
    }
    report.failed = names.size() - report.files.size();
    return report;
}

}  // namespace

ComparisonReport compare(const Path& clean, const Path& processed, const io::Observer& observer) {
    ComparisonReport report;
    if (std::filesystem::is_directory(clean)) {
        report = compare_folders(clean, processed, observer);
    } else {
        report.files.push_back(
            {processed.string(), compare_files(clean, processed, [&] { observer.progress(0); })});
    }
    if (report.files.empty()) {
        throw FileError(processed, "has no file that could be compared");
    }
    for (const auto measure : {&Scores::snr, &Scores::segmental_snr, &Scores::si_sdr}) {
        for (const FileScores& file : report.files) {
            report.mean.*measure += file.scores.*measure / static_cast<double>(report.files.size());
        }
    }
    return report;
}

}  // namespace leeward::jobs
