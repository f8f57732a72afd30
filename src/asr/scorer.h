#pragma once

#include <vector>

#include "asr/hmm.h"
#include "asr/mixture.h"

namespace leeward::asr {

/// One hearing of an utterance.
struct Evidence {
    const std::vector<Mixture>* mixtures;  ///< By state.
    Matrix features;
    float weight = 1;
};

/// The cost of a state at a frame: minus its weighted sum of log-likelihoods over the evidence.
/// A state is scored only when the search asks for it, and then for a block of frames at once.
class Scorer {
public:
    /// All the evidence has the same states and frames.
    explicit Scorer(std::vector<Evidence> evidence);

    std::size_t frames() const { return evidence_.front().features.rows(); }
    void seek(std::size_t frame);

    float cost(State state) {
        if (scored_block_[state] != block_) {
            score(state);
        }
        return costs_[state][offset_];
    }

private:
    static constexpr std::size_t kBlockFrames = 16;

    void score(State state);

    std::vector<Evidence> evidence_;
    std::vector<Matrix> terms_;
    Matrix scratch_{kMostGaussians, kBlockFrames};
    Matrix costs_;
    std::vector<std::uint32_t> scored_block_;
    std::uint32_t block_ = 0;  ///< From 1.
    std::size_t offset_ = 0;
};

}  // namespace leeward::asr
