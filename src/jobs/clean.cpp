#include "jobs/clean.h"

#include <utility>

#include "media/whole_file.h"
#include "report/report.h"

namespace leeward::jobs {
namespace {

/// Has its page ready when the audio ends, so that the page can appear with the output.
class ReportingCleaner final : public AudioProcessor {
public:
    ReportingCleaner(const Cleaners& cleaners, StreamFormat format, const CleanJob& job, Sink sink,
                     std::string& page)
        : name_(job.paths.input.filename().string()),
          page_(page),
          report_(format),
          cleaner_(
              cleaners.make(format, {}, [this, sink = std::move(sink)](const Stretch& stretch) {
                  report_.push(stretch.input, stretch.output);
                  sink(stretch);
              })) {}

    void push(ConstMatrixView audio) override { cleaner_->push(audio); }
    void finish() override {
        cleaner_->finish();
        page_ = report_.finish(name_);
    }

private:
    std::string name_;
    std::string& page_;
    report::Report report_;
    std::unique_ptr<AudioProcessor> cleaner_;
};

}  // namespace

Path default_clean_output(const Path& input) {
    if (media::is_standard_stream(input)) {
        return input;
    }
    if (std::filesystem::is_directory(input)) {
        return (std::filesystem::absolute(input) / "").lexically_normal().parent_path() += ".clean";
    }
    return Path(input).replace_extension(".clean" + input.extension().string());
}

Tally clean(const CleanJob& job, const media::Observer& observer) {
    for (const Path& output : {job.paths.output, job.paths.removed, job.report}) {
        for (const Path& input : Cleaners::files_read(job.cleaning)) {
            media::refuse_same_file(input, output);
        }
    }
    const Cleaners cleaners(job.cleaning);
    std::optional<media::PendingFile> page;
    if (!job.report.empty()) {
        if (std::filesystem::is_directory(job.paths.input) ||
            media::is_standard_stream(job.report)) {
            throw std::invalid_argument(
                "a report is a file, and of one recording; `leeward detect` sums up a folder");
        }
        media::refuse_same_file(job.paths.input, job.report);
        page.emplace(job.report, job.paths.replace);
    }
    std::string html;
    const auto clean_file = [&](const media::RewritePaths& file, const Path& name,
                                const media::Observer& watcher) {
        const auto make_processor =
            [&](const media::TrackInfo& track,
                AudioProcessor::Sink sink) -> std::unique_ptr<AudioProcessor> {
            if (page && track.number == 0) {
                return std::make_unique<ReportingCleaner>(cleaners, track.format, job,
                                                          std::move(sink), html);
            }
            return cleaners.make(track.format, name, std::move(sink));
        };
        media::rewrite_audio(file, make_processor, watcher);
    };
    const Tally tally = run_on_file_or_folder(job.paths, clean_file, observer);
    if (page) {
        media::write_whole(*page, html);
    }
    return tally;
}

}  // namespace leeward::jobs
