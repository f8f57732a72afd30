#pragma once

#include <optional>

#include "align/listener.h"
#include "align/timed_script.h"

namespace leeward::aligning {

/// Gives `count` samples at the recogniser's rate, or fewer at the end. Starts never go back.
using AudioSource = std::function<std::span<const float>(std::size_t start, std::size_t count)>;

/// Finds when a script is said, in a recording of any length. Threads may share one.
class Aligner {
public:
    /// The model and the vocabulary must outlive it.
    Aligner(const asr::Model& model, const asr::EnsembleOptions& options,
            const Vocabulary& vocabulary)
        : hmm_(model.hmm), vocabulary_(vocabulary), listener_(model, options) {}

    /// Nothing if the script is not this recording's. `progress` runs from 0 to 1, and may throw.
    std::optional<TimedScript> align(Script script, const AudioSource& audio,
                                     const std::function<void(double)>& progress) const;

private:
    const asr::Hmm& hmm_;
    const Vocabulary& vocabulary_;
    Listener listener_;
};

}  // namespace leeward::aligning
