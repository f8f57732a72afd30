#include "jobs/clean.h"

#include <utility>

#include "jobs/dictionaries.h"
#include "jobs/oracle.h"
#include "media/whole_file.h"
#include "report/report.h"
#include "wind/cleaner.h"

namespace leeward::jobs {
namespace {

/// Has its page ready when the audio ends, so that the page can appear with the output.
class ReportingCleaner final : public AudioProcessor {
public:
    ReportingCleaner(std::shared_ptr<const Method> method, StreamFormat format, const CleanJob& job,
                     Sink sink, std::string& page)
        : name_(job.paths.input.filename().string()),
          page_(page),
          report_(format),
          cleaner_(make_cleaner(
              std::move(method), format, job.depth(),
              [this, sink = std::move(sink)](ConstMatrixView input, MatrixView cleaned) {
                  report_.push(input, cleaned);
                  sink(input, cleaned);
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

std::shared_ptr<const Method> method_for(const CleanJob& job) {
    MethodOptions options = job.method;
    if (!job.dictionary.empty()) {
        options.dictionary = load_dictionary(job.dictionary);
    }
    if (!job.oracle.empty()) {
        options.speech.emplace();
    }
    return make_method(options);
}

Tally clean(const CleanJob& job, const media::Observer& observer) {
    for (const Path& output : {job.paths.output, job.paths.removed, job.report}) {
        media::refuse_same_file(job.dictionary, output);
        media::refuse_same_file(job.oracle, output);
    }
    const std::shared_ptr<const Method> shared = method_for(job);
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
        const std::shared_ptr<const Method> method =
            job.oracle.empty()
                ? shared
                : make_method({.name = job.method.name, .speech = read_oracle(job.oracle, name)});
        const auto make_processor =
            [&](const media::TrackInfo& track,
                AudioProcessor::Sink sink) -> std::unique_ptr<AudioProcessor> {
            if (page && track.number == 0) {
                return std::make_unique<ReportingCleaner>(method, track.format, job,
                                                          std::move(sink), html);
            }
            return make_cleaner(method, track.format, job.depth(), std::move(sink));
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
