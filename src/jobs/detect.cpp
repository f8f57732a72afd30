#include "jobs/detect.h"

#include <fmt/format.h>

#include "io/whole_file.h"
#include "offline/cleaner.h"

namespace leeward::jobs {
namespace {

Detection detect_in(const media::Sound& sound, float sensitivity, const io::Observer& observer) {
    media::SoundReader reader(sound);
    return detect_wind(sensitivity, reader.format(), [&] {
        observer.progress(0);
        return reader.read();
    });
}

}  // namespace

const char* force_of(double level_db) {
    if (level_db < -5) {
        return "light";
    }
    return level_db < 5 ? "moderate" : "strong";
}

DetectionReport detect(const DetectJob& job, const io::Observer& observer) {
    return detect(job, sounds_in(job.inputs), observer);
}

DetectionReport detect(const DetectJob& job, const std::vector<media::Sound>& sounds,
                       const io::Observer& observer) {
    const std::vector<Path> files = paths_of(sounds);
    std::optional<io::PendingFile> labels;
    if (!job.labels.empty()) {
        if (files.size() > 1) {
            throw std::invalid_argument("labels are for one file at a time");
        }
        labels.emplace(io::OutputPlan(files, job.replace), job.labels);
    }
    std::vector<std::optional<Detection>> found(files.size());
    DetectionReport report;
    for_each_item(
        files, files.size() == 1 ? OnFailure::kThrow : OnFailure::kWarn,
        [&](std::size_t i, const io::Observer& watcher) {
            found[i] = detect_in(sounds[i], job.sensitivity, watcher);
        },
        observer);
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (found[i]) {
            report.files.emplace_back(files[i], *found[i]);
        }
    }
    report.failed = files.size() - report.files.size();
    if (labels) {
        std::string lines;
        for (const auto& [time, level_db] : found[0]->gusts) {
            lines += fmt::format("{:.6f}\t{:.6f}\t{} wind, {:+.0f} dB\n", time.start, time.end,
                                 force_of(level_db), level_db);
        }
        io::write_whole(*labels, lines);
    }
    return report;
}

}  // namespace leeward::jobs
