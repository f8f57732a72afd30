#pragma once

// Jobs on any recogniser's output. A hypothesis is a transcript file, or a folder of Whisper's
// JSON.

#include "jobs/items.h"
#include "transcript/rover.h"
#include "transcript/scoring.h"

namespace leeward::jobs {

struct RoverJob {
    std::vector<Path> hypotheses;
    Path output = "-";
    bool replace = false;
    RoverOptions options;
};

struct ScoreJob {
    Path reference;  ///< A corpus or a transcript.
    Path hypothesis;
    bool phones = false;
    Path lexicon;  ///< Turns the reference's words into phones.
};

void vote(const RoverJob& job, const io::Observer& observer);
ScoreReport score(const ScoreJob& job, const io::Observer& observer);

}  // namespace leeward::jobs
