#pragma once

#include <tbb/concurrent_queue.h>

#include "asr/decoder.h"
#include "asr/ensemble.h"
#include "transcript/transcript.h"

namespace leeward::asr {

/// What is not set suits phones or words, whichever are recognised.
struct SearchOptions {
    std::optional<float> lm_scale;
    std::optional<float> penalty;
    std::optional<float> beam;
    bool adapts = true;   ///< If the model does.
    bool bigram = false;  ///< For phones, in place of the model's trigram.
};

/// Speech to words or phones, with times and confidences. Threads may share one.
/// Audio is at kSampleRate, and should be an utterance or a piece as long as one.
class Recogniser {
public:
    /// For phones. The model must outlive the recogniser.
    Recogniser(const Model& model, const EnsembleOptions& ensemble, const SearchOptions& search);
    /// For words. The lexicon has the model's phones.
    Recogniser(const Model& model, const EnsembleOptions& ensemble, const SearchOptions& search,
               const Lexicon& lexicon, NGram language);

    const std::vector<std::string>& unknown_words() const { return grammar_.unknown_words(); }
    Words recognise(std::span<const float> samples) const;
    /// For one speaker's utterances in one place, which are adapted to together, on all threads.
    /// `tick` is called often, from any of them, and may throw.
    std::vector<Words> recognise(std::span<const std::span<const float>> utterances,
                                 const std::function<void()>& tick) const;

private:
    BestPath decode(Scorer scorer, Beam beam) const;
    /// One voter's path through each utterance.
    std::vector<BestPath> decode_all(std::span<const Voter> utterances,
                                     const std::function<void()>& tick) const;

    const Hmm& hmm_;
    Ensemble ensemble_;
    WordLoop grammar_;
    Beam beam_;
    bool adapts_;
    mutable tbb::concurrent_queue<std::unique_ptr<Decoder>> idle_decoders_;
};

}  // namespace leeward::asr
