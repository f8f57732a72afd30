#pragma once

// Recognizer Output Voting Error Reduction (Fiscus, 1997).

#include "transcript/alignment.h"

namespace leeward {

enum class Vote { kCount, kMeanConfidence, kHighestConfidence };

struct RoverOptions {
    AlignBy align_by = AlignBy::kWords;
    Vote vote = Vote::kCount;
    /// By confidence, a word scores alpha * its share of the votes + (1 - alpha) * its confidence.
    double alpha = 0.5;
    double null_confidence = 0.5;  ///< Of a vote for no word.
    bool exact = false;            ///< Whether case and punctuation tell words apart.
};

/// One utterance. A tie goes to a word rather than none, then to the earliest system.
/// A word without a confidence has the mean of the others.
Words rover(const std::vector<Words>& systems, const RoverOptions& options);

/// A system that lacks an utterance votes for no word throughout it.
Transcript rover(const std::vector<Transcript>& systems, const RoverOptions& options);

}  // namespace leeward
