#pragma once

#include <map>

#include "asr/adaptation.h"
#include "asr/model.h"
#include "asr/scorer.h"

namespace leeward::asr {

struct EnsembleOptions {
    std::string only;   ///< A member's name, or empty for all.
    bool masks = true;  ///< Whether the members add their masks.
    /// Of each mask, with their scores averaged. A member that counts for less has fewer.
    std::size_t draws = 4;
    WindRemover remove_wind;  ///< For the members that were trained behind one.
};

/// An utterance as one member hears it.
struct Hearing {
    const Member* member;
    float share;
    std::vector<Matrix> draws;  ///< The features under each draw of the mask.
};

/// The hearings that are decoded as one.
using Voter = std::vector<Hearing>;

/// One speaker's transforms. A member without one is not adapted.
using Transforms = std::map<const Member*, Transform>;

Scorer scorer_for(const Voter& voter, const Transforms& transforms = {});

/// From one speaker's utterances and the path through each, for the members that hear enough.
Transforms learn_transforms(const Hmm& hmm, std::span<const Voter> voters,
                            std::span<const BestPath> paths);

/// Decides which of a model's members hear an utterance, and how much each counts.
class Ensemble {
public:
    /// The model must outlive it. Throws std::invalid_argument if no member is called `only`.
    Ensemble(const Model& model, EnsembleOptions options);

    /// A model that chooses has a single voter, in which the members that suit the audio are
    /// blended. Otherwise each member is one.
    std::vector<Voter> voters(std::span<const float> samples) const;
    std::size_t voter_count() const { return model_.chooses() ? 1 : members_.size(); }
    /// A scorer for each of those, without adaptation.
    std::vector<Scorer> hear(std::span<const float> samples) const;

private:
    std::vector<float> suitability(ConstMatrixView mel) const;

    const Model& model_;
    EnsembleOptions options_;
    std::vector<const Member*> members_;
};

}  // namespace leeward::asr
