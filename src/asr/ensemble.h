#pragma once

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

/// Decides which of a model's members hear an utterance, and how much each counts.
class Ensemble {
public:
    /// The model must outlive it. Throws std::invalid_argument if no member is called `only`.
    Ensemble(const Model& model, EnsembleOptions options);

    /// One scorer for each voter. A model that chooses has a single voter, in which the members
    /// that suit the audio are blended.
    std::vector<Scorer> hear(std::span<const float> samples) const;

private:
    std::vector<float> suitability(ConstMatrixView mel) const;

    const Model& model_;
    EnsembleOptions options_;
    std::vector<const Member*> members_;
};

}  // namespace leeward::asr
