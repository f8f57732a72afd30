#pragma once

#include "jobs/align.h"

namespace leeward::jobs {

/// The formats, by their extensions in lower case.
inline const std::vector<std::string> kAlignFormats{"ctm",  "textgrid", "srt", "vtt",
                                                    "json", "txt",      "trn"};

/// Where alignments go: one file, or a folder with a file for each utterance. A wrong call is
/// refused, and a single file is claimed, before the work starts.
class AlignOutput {
public:
    /// The job must outlive it.
    AlignOutput(const AlignJob& job, const corpus::Corpus& corpus);

    void write(const aligning::TimedScripts& scripts);

private:
    std::string printed(const aligning::TimedScripts& scripts) const;
    Path path_for(const std::string& id) const;

    const AlignJob& job_;
    io::OutputPlan plan_;
    std::string format_;
    bool is_for_folder_;
    std::map<std::string, Path> whole_files_;  ///< Of the utterances that are all of a recording.
    std::optional<io::PendingFile> file_;
};

/// The words of each utterance, or their phones.
Transcript transcript_of(const aligning::TimedScripts& scripts, bool phones);

}  // namespace leeward::jobs
