#include "jobs/detect.h"

#include <fmt/core.h>

#include "media/audio_reader.h"
#include "media/folder.h"
#include "media/whole_file.h"
#include "wind/cleaner.h"
#include "wind/network_method.h"

namespace leeward::jobs {
namespace {

Detection detect_in(const Path& path, const media::Observer& observer) {
    media::AudioReader reader(path);
    WindMeter meter(reader.format());
    const auto cleaner =
        make_cleaner(make_network_method(false), reader.format(), 1,
                     [&](const Stretch& stretch) { meter.push(stretch.input, stretch.output); });
    for (ConstMatrixView audio; (audio = reader.read()).columns > 0; observer.progress(0)) {
        cleaner->push(audio);
    }
    cleaner->finish();
    return meter.result();
}

}  // namespace

const char* force_of(double level_db) {
    if (level_db < -5) {
        return "light";
    }
    return level_db < 5 ? "moderate" : "strong";
}

DetectionReport detect(const DetectJob& job, const media::Observer& observer) {
    const std::vector<Path> files = media::with_folders_opened(job.inputs);
    std::optional<media::PendingFile> labels;
    if (!job.labels.empty()) {
        if (files.size() > 1) {
            throw std::invalid_argument("labels are for one file at a time");
        }
        media::refuse_same_file(files[0], job.labels);
        labels.emplace(job.labels, job.replace);
    }
    std::vector<std::optional<Detection>> found(files.size());
    DetectionReport report;
    if (files.size() == 1) {
        found[0] = detect_in(files[0], observer);
    } else {
        report.failed = for_each_file(
            files,
            [&](std::size_t i, const media::Observer& watcher) {
                found[i] = detect_in(files[i], watcher);
            },
            observer);
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (found[i]) {
            report.files.emplace_back(files[i], *found[i]);
        }
    }
    if (labels) {
        std::string lines;
        for (const auto& [time, level_db] : found[0]->gusts) {
            lines += fmt::format("{:.6f}\t{:.6f}\t{} wind, {:+.0f} dB\n", time.start, time.end,
                                 force_of(level_db), level_db);
        }
        media::write_whole(*labels, lines);
    }
    return report;
}

}  // namespace leeward::jobs
