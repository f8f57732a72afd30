#pragma once

#include "align/printing.h"
#include "jobs/hearing.h"

namespace leeward::jobs {

struct AlignJob : HearingJob {
    AlignJob() { ensemble.draws = 2; }  // more give no better times

    Path text;                          ///< The script of one recording. Empty for a corpus.
    std::optional<std::string> script;  ///< In place of that file.
    std::string format;                 ///< An extension without its dot. Empty for the output's.
};

/// Whether the job is for a folder, and not one recording or an array.
inline bool is_for_folder(const AlignJob& job, const corpus::Corpus& corpus) {
    return io::is_folder(job.input) && !corpus.recordings[0].samples;
}

struct Alignments {
    aligning::TimedScripts scripts;
    Tally tally;
};

/// What does not match goes to `observer.warn`. A text for other speech fails its utterance.
Alignments aligned(const AlignJob& job, const asr::Model& model, corpus::Corpus corpus,
                   const io::Observer& observer);
Tally align(const AlignJob& job, const io::Observer& observer);

}  // namespace leeward::jobs
