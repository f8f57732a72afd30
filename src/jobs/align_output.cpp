#include "jobs/align_output.h"

#include <fmt/format.h>

#include <cmath>

#include "align/subtitles.h"
#include "io/whole_file.h"
#include "media/player_clock.h"
#include "transcript/formats.h"

namespace leeward::jobs {
namespace {

bool goes_to_folder(const AlignJob& job) {
    return io::is_folder(job.output) || !job.output.has_filename();
}

std::string align_format(const AlignJob& job) {
    const std::string extension = goes_to_folder(job) ? "" : io::extension_of(job.output);
    if (extension.empty()) {
        return job.format.empty() ? "ctm" : job.format;
    }
    const bool is_known = std::ranges::count(kAlignFormats, extension.substr(1)) > 0;
    if (job.format.empty() && !is_known) {
        throw std::invalid_argument(io::about(
            job.output, "name the output .ctm, .TextGrid, .srt, .vtt, .json, .txt or .trn"));
    }
    if (!job.format.empty() && is_known && job.format != extension.substr(1)) {
        throw std::invalid_argument(io::about(job.output, "is not a name for " + job.format));
    }
    return job.format.empty() ? extension.substr(1) : job.format;
}

}  // namespace

AlignOutput::AlignOutput(const AlignJob& job, const corpus::Corpus& corpus)
    : job_(job),
      plan_(plan_for(job, corpus, job.text)),
      format_(align_format(job)),
      is_for_folder_(is_for_folder(job, corpus)) {
    std::vector<std::string> ids;
    for (const corpus::Recording& recording : corpus.recordings) {
        for (const char* extension : {".txt", ".lab", ".TextGrid"}) {
            if (is_for_folder_) {
                plan_.add_input(Path(recording.path).replace_extension(extension));
            }
        }
        for (const corpus::Segment& segment : recording.segments) {
            ids.push_back(segment.id);
            if (std::isinf(segment.span.end) && segment.span.start == 0 && !recording.samples) {
                whole_files_[segment.id] = recording.path;
            }
        }
    }
    const bool are_subtitles = format_ == "srt" || format_ == "vtt";
    if (are_subtitles && job.phones) {
        throw std::invalid_argument("subtitles hold words, and so exclude --phones");
    }
    if (goes_to_folder(job)) {
        for (const std::string& id : ids) {
            plan_.check(path_for(id));
            if (!job.replace && std::filesystem::exists(path_for(id))) {
                throw io::FileError(path_for(id), "exists already; use --force to replace it");
            }
        }
    } else if (are_subtitles && ids.size() > 1) {
        throw std::invalid_argument(fmt::format(
            "subtitles are for one recording; for a file each, give -o FOLDER/ --format {}",
            format_));
    } else {
        file_.emplace(plan_, job.output);
    }
}

Path AlignOutput::path_for(const std::string& id) const {
    if (id.find('/') != std::string::npos) {
        throw io::FileError(job_.input, "has an ID that cannot name a file: " + id);
    }
    return job_.output / (id + '.' + (format_ == "textgrid" ? "TextGrid" : format_));
}

std::string AlignOutput::printed(const aligning::TimedScripts& scripts) const {
    if (format_ == "textgrid") {
        return print_textgrid(scripts);
    }
    if (format_ == "json") {
        return file_ && is_for_folder_
                   ? print_json(scripts)
                   : print_json(scripts.begin()->first, scripts.begin()->second);
    }
    if (format_ == "srt" || format_ == "vtt") {
        const auto& [id, timed] = *scripts.begin();
        std::vector<aligning::Cue> cues = make_cues(timed);
        if (const auto file = whole_files_.find(id); file != whole_files_.end()) {
            const media::PlayerClock clock(file->second);
            for (aligning::Cue& cue : cues) {
                cue.time = {clock.time_of(cue.time.start), clock.time_of(cue.time.end)};
            }
        }
        return format_ == "srt" ? print_srt(cues) : print_webvtt(cues);
    }
    return print_transcript(transcript_of(scripts, job_.phones),
                            format_ == "ctm"   ? TranscriptFormat::kCtm
                            : format_ == "trn" ? TranscriptFormat::kTrn
                                               : TranscriptFormat::kText);
}

void AlignOutput::write(const aligning::TimedScripts& scripts) {
    if (scripts.empty()) {  // every utterance has failed, and said why
        return;
    }
    if (file_) {
        io::write_whole(*file_, printed(scripts));
        return;
    }
    io::naming_failures(job_.output,
                        [&] { return std::filesystem::create_directories(job_.output); });
    for (const auto& entry : scripts) {
        io::PendingFile file(plan_, path_for(entry.first));
        io::write_whole(file, printed({entry}));
    }
}

Transcript transcript_of(const aligning::TimedScripts& scripts, bool phones) {
    Transcript transcript;
    for (const auto& [id, timed] : scripts) {
        transcript[id] = timed.transcript(phones);
    }
    return transcript;
}

}  // namespace leeward::jobs
