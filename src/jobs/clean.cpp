#include "jobs/clean.h"

#include <fmt/format.h>

#include <deque>
#include <utility>

#include "dsp/kernels.h"
#include "io/whole_file.h"
#include "report/index.h"
#include "report/report.h"

namespace leeward::jobs {
namespace {

/// What cleaning did to one track.
struct Removal {
    int sample_rate;
    std::size_t samples = 0;
    std::size_t changed_samples = 0;
    double input_energy = 0;
    double removed_energy = 0;

    void add(const Stretch& stretch) {
        samples += stretch.input.columns;
        changed_samples += stretch.unchanged ? 0 : stretch.input.columns;
        for (std::size_t channel = 0; channel < stretch.input.rows; ++channel) {
            const std::span<const float> before = stretch.input[channel];
            const std::span<const float> after = stretch.output[channel];
            input_energy += kernels::energy(before);
            removed_energy += stretch.unchanged ? 0 : kernels::squared_distance(before, after);
        }
    }
};

void sum_up(const std::deque<Removal>& tracks, CleanedFile& file) {
    double input_energy = 0;
    double removed_energy = 0;
    for (const Removal& track : tracks) {
        const double rate = track.sample_rate;
        file.seconds = std::max(file.seconds, static_cast<double>(track.samples) / rate);
        file.cleaned_seconds =
            std::max(file.cleaned_seconds, static_cast<double>(track.changed_samples) / rate);
        input_energy += track.input_energy;
        removed_energy += track.removed_energy;
    }
    file.removed_share = input_energy > 0 ? removed_energy / input_energy : 0;
}

/// Where the report on several files goes. Both are empty if there is none.
struct ReportPaths {
    Path index;
    Path pages;
};

ReportPaths report_paths(const CleanJob& job) {
    if (io::is_standard_stream(job.report)) {
        throw std::invalid_argument("a report is a file or a folder, and not a pipe");
    }
    if (job.report.empty() || job.paths.is_one_file()) {
        return {.pages = job.report};
    }
    ReportPaths paths = io::extension_of(job.report) == ".html"
                            ? ReportPaths{job.report, Path(job.report).replace_extension(".pages")}
                            : ReportPaths{job.report / "index.html", job.report};
    if (job.paths.part.count > 1) {
        paths.index.replace_extension(fmt::format(".{}.html", job.paths.part.index + 1));
    }
    return paths;
}

/// An index holds nothing that cannot be made again, so a job that is resumed replaces its own.
io::OutputPlan plan_for_index(const Rewriting& rewriting, const Path& index) {
    rewriting.plan().check(index);
    const bool is_own =
        io::is_sized_file(index) && report::is_index(io::File::to_read(index).bytes_at(0, 4096));
    if (!is_own && !rewriting.plan().replaces() && std::filesystem::exists(index)) {
        throw io::FileError(index, "exists already; use --force to replace it");
    }
    return {{}, true};
}

std::string index_of(const std::vector<CleanedFile>& files, const Path& index) {
    std::vector<report::IndexRow> rows;
    for (const CleanedFile& file : files) {
        if (file.action != Action::kCopiedOther) {
            const Path link = file.page.lexically_relative(index.parent_path());
            rows.push_back({file.input.string(), file.page.empty() ? "" : link.generic_string(),
                            summary_of(file),
                            file.error.empty() ? file.notes : std::vector{file.error}});
        }
    }
    return report::make_index(rows);
}

}  // namespace

media::Written clean_tracks(const media::RewriteFiles& files, const MakeCleaner& make,
                            const io::Observer& observer, CleanedFile& result) {
    std::deque<Removal> removals;
    const auto make_counted = [&](const media::TrackInfo& track, AudioProcessor::Sink sink) {
        Removal* removal = &removals.emplace_back(Removal{track.format.sample_rate});
        return make(track.format, [removal, sink = std::move(sink)](const Stretch& stretch) {
            removal->add(stretch);
            sink(stretch);
        });
    };
    const media::Written written = media::rewrite_audio(files, make_counted, observer);
    sum_up(removals, result);
    return written;
}

CleanReport clean(const CleanJob& job, const io::Observer& observer) {
    const auto [index, pages] = report_paths(job);
    const Rewriting rewriting(job.paths, Cleaners::files_read(job.cleaning), pages);
    const io::OutputPlan index_plan = plan_for_index(rewriting, index);
    const Cleaners cleaners(job.cleaning);
    std::vector<CleanedFile> files(rewriting.routes().size());

    const auto clean_file = [&](std::size_t i, const media::RewriteFiles& paths,
                                const io::Observer& watcher) {
        const Route& route = rewriting.routes()[i];
        std::optional<io::PendingFile> page;
        if (!route.page.empty() && !rewriting.resumes(route, route.page)) {
            page.emplace(rewriting.plan(), route.page, route.input);
        }
        std::optional<report::Report> report;
        const auto make = [&](StreamFormat format, AudioProcessor::Sink sink) {
            if (page && !report) {
                sink = [shown = &report.emplace(format), sink](const Stretch& stretch) {
                    shown->push(stretch);
                    sink(stretch);
                };
            }
            return cleaners.make(format, route.name, std::move(sink));
        };
        const media::Written written = clean_tracks(paths, make, watcher, files[i]);
        if (page && report) {
            io::write_whole(*page, report->finish(route.input.filename().string()));
        }
        return written;
    };
    const std::vector<FileResult> results = rewriting.run(clean_file, observer);

    for (std::size_t i = 0; i < files.size(); ++i) {
        static_cast<FileResult&>(files[i]) = results[i];
        const Path& page = rewriting.routes()[i].page;
        if (results[i].action != Action::kFailed && io::is_sized_file(page)) {
            files[i].page = page;
        }
    }
    if (!index.empty()) {
        io::PendingFile file(index_plan, index);
        io::write_whole(file, index_of(files, index));
    }
    return {std::move(files), tally_of(results)};
}

std::string summary_of(const CleanedFile& file) {
    switch (file.action) {
        case Action::kRewritten:
            if (file.cleaned_seconds == 0) {
                return "written anew: no wind removed";
            }
            return fmt::format("cleaned {:.1f} of {:.1f} s, and removed {:.1f}% of the energy",
                               file.cleaned_seconds, file.seconds, 100 * file.removed_share);
        case Action::kCopiedUnchanged:
            return "copied: no wind removed";
        case Action::kCopiedMute:
            return "copied: no sound";
        case Action::kCopiedOther:
            return "copied: not a recording";
        case Action::kKept:
            return "kept from an earlier run";
        case Action::kFailed:
            break;
    }
    return "failed";
}

}  // namespace leeward::jobs
