#pragma once

// Jobs on any recogniser's output. A hypothesis is a transcript file, or a folder of Whisper's
// JSON.

#include "jobs/items.h"
#include "transcript/rover.h"
#include "transcript/scoring.h"

namespace leeward::jobs {

/// A transcript in a file, or in memory under a name for messages.
struct Text {
    Path path;
    std::optional<Transcript> given;
};

struct RoverJob {
    std::vector<Text> hypotheses;
    Path output = "-";
    bool replace = false;
    RoverOptions options;
};

struct ScoreJob {
    Text reference;  ///< A corpus or a transcript.
    Text hypothesis;
    bool phones = false;
    Path lexicon;  ///< Turns the reference's words into phones.
};

Transcript voted(const RoverJob& job, const io::Observer& observer);
/// Writes that to the output.
void vote(const RoverJob& job, const io::Observer& observer);
ScoreReport score(const ScoreJob& job, const io::Observer& observer);

}  // namespace leeward::jobs
