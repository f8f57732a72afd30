#pragma once

// The steps of Viterbi training. Each runs on all threads, in memory that does not grow with the
// corpus, and gives a result that does not depend on the thread count.

#include <functional>

#include "asr/lexicon.h"
#include "asr/mixture.h"
#include "asr/projection.h"
#include "asr/training_set.h"

namespace leeward::asr {

class Estimation {
public:
    using Utterance = TrainingSet::Utterance;
    /// Utterances of one voice that share a transform, and the noise of one place.
    using Sitting = std::vector<Utterance*>;

    /// `tick` is called often, from any thread, with the frames worked through since the last call.
    /// Throws if the corpus has too little sound to learn from.
    Estimation(TrainingSet& set, const Lexicon& lexicon,
               std::function<void(std::size_t frames)> tick);

    /// Takes the variance floor from the features as they are now.
    void measure_features();
    const VarianceFloor& floor() const { return floor_; }

    void for_each(std::span<Utterance* const> utterances,
                  const std::function<void(Utterance&)>& work) const;
    void for_each(std::span<const Sitting> sittings,
                  const std::function<void(const Sitting&)>& work) const;

    /// The flat start: quiet frames are silence, and the phones share the rest equally.
    void align_evenly(std::span<Utterance* const> utterances);
    void align(std::span<Utterance* const> utterances, const Hmm& hmm,
               const std::vector<Mixture>& mixtures, float variant_cost);

    // These use every utterance that is aligned.

    /// By Place::index.
    std::vector<Moments> moments() const;
    /// Learns a projection, and replaces all the features by its results.
    Projection project_features(const Hmm& hmm);
    /// Learns a transform for each sitting that is long enough, and applies it to its features.
    void adapt_features(std::span<const Sitting> sittings, const Hmm& hmm,
                        const std::vector<Mixture>& mixtures);
    void update_transitions(Hmm& hmm) const;
    /// Improves `mixtures`, which may be empty. `gaussians` is by state.
    void update_mixtures(const Hmm& hmm, std::span<const std::size_t> gaussians, int iterations,
                         std::vector<Mixture>& mixtures) const;

private:
    /// Calls visit(utterance, the state that learns from each frame).
    template <class Visit>
    void for_each_assignment(const Hmm& hmm, Visit visit) const;

    TrainingSet& set_;
    const Lexicon& lexicon_;
    std::function<void(std::size_t)> tick_;
    VarianceFloor floor_{};
    Mixture unseen_;  ///< For a state that no frame is aligned to.
};

}  // namespace leeward::asr
