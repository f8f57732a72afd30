#pragma once

#include "asr/lexicon.h"
#include "asr/model.h"
#include "asr/training_set.h"

namespace leeward::asr {

enum class MaskKind { kNone, kWhite, kBabble, kRecorded };

struct MaskChoice {
    std::string name;
    MaskKind kind = MaskKind::kNone;
    float snr_db = 0;
    std::optional<Mask> recorded;
};

struct TrainingOptions {
    bool triphones = true;
    std::optional<std::size_t> states;  ///< For triphones. By default it follows the corpus's size.
    std::optional<std::size_t> gaussians;  ///< In each state.
    /// One member for each. Without any, the ensemble that chooses by itself.
    std::vector<MaskChoice> masks;
    /// Instead one member, which learns from each mask's noise in turn and adds none in use.
    bool multi_style = false;
    std::uint64_t seed = 0;
    WindRemover remove_wind;  ///< For the wind member of the ensemble that chooses.
};

/// Trains from a flat start. `lexicon_text` is kept in the model. `progress` runs from 0 to 1, is
/// called by one thread at a time, and may throw. Afterwards `set` says which utterances aligned.
Model train(TrainingSet& set, const Lexicon& lexicon, std::string lexicon_text,
            const TrainingOptions& options, const std::function<void(double)>& progress);

}  // namespace leeward::asr
