#pragma once

#include "asr/decoder.h"
#include "asr/ensemble.h"
#include "transcript/transcript.h"

namespace leeward::asr {

/// Times for known words, or their phones. Threads may share one.
class Aligner {
public:
    /// The model and the lexicon must outlive it. Where members vote, the first one aligns.
    Aligner(const Model& model, const EnsembleOptions& ensemble, const Lexicon& lexicon,
            bool phones);

    /// Throws if the audio is too short for the words.
    Words align(std::span<const float> samples, const Words& words) const;

private:
    const Hmm& hmm_;
    Ensemble ensemble_;
    const Lexicon& lexicon_;
    bool phones_;
};

}  // namespace leeward::asr
