#pragma once

#include <optional>

#include "transcript/transcript.h"

namespace leeward {

struct ErrorCounts {
    std::size_t words = 0;  ///< In the reference.
    std::size_t substitutions = 0;
    std::size_t deletions = 0;
    std::size_t insertions = 0;

    std::size_t errors() const { return substitutions + deletions + insertions; }
    /// (correct - insertions) / words, in percent: equation 9 of Morales, Gu and Gao.
    std::optional<double> accuracy() const;
    ErrorCounts& operator+=(const ErrorCounts& other);
};

struct ScoreReport {
    ErrorCounts total;
    std::map<std::string, ErrorCounts> utterances;
    std::vector<std::string> missing;  ///< Not in the hypothesis, so all their words are deletions.
    std::vector<std::string> unknown;  ///< Not in the reference, so not scored.
};

/// Unless `exact`, case and the punctuation around a word do not count.
ScoreReport score(const Transcript& reference, const Transcript& hypothesis, bool exact = false);

}  // namespace leeward
