#pragma once

#include "jobs/cleaners.h"
#include "jobs/rewriting.h"

namespace leeward::jobs {

struct CleanJob {
    RewritePaths paths;
    CleaningOptions cleaning;
    /// For one file, its page. For more, a folder of pages with an index.html; or else NAME.html,
    /// which is then the index of the pages in NAME.pages. Empty for none.
    Path report;
};

/// The figures are 0 unless the file's sound was read.
struct CleanedFile : FileResult {
    double seconds = 0;          ///< Of its longest track.
    double cleaned_seconds = 0;  ///< Of the track that was changed for longest.
    /// The energy of what was taken out over that of the input, in all tracks.
    double removed_share = 0;
    Path page;  ///< Empty if it has none.
};

struct CleanReport {
    std::vector<CleanedFile> files;
    Tally tally;
};

/// The failure of a file that came alone is thrown. Otherwise it is among the results.
CleanReport clean(const CleanJob& job, const io::Observer& observer);

using MakeCleaner =
    std::function<std::unique_ptr<AudioProcessor>(StreamFormat format, AudioProcessor::Sink sink)>;

/// The work on one file: it cleans each track in order, and fills in the figures of `result`. The
/// caller commits the files.
media::Written clean_tracks(const media::RewriteFiles& files, const MakeCleaner& make,
                            const io::Observer& observer, CleanedFile& result);

/// A few words on what was done to the file, such as "copied: no wind".
std::string summary_of(const CleanedFile& file);

}  // namespace leeward::jobs
