#include "asr/scorer.h"

#include <utility>

namespace leeward::asr {

Scorer::Scorer(std::vector<Evidence> evidence)
    : evidence_(std::move(evidence)),
      terms_(evidence_.size(), Matrix(kTerms, kBlockFrames)),
      costs_(evidence_.front().mixtures->size(), kBlockFrames),
      scored_block_(costs_.rows()) {}

void Scorer::seek(std::size_t frame) {
    offset_ = frame % kBlockFrames;
    const auto block = static_cast<std::uint32_t>(frame / kBlockFrames + 1);
    if (std::exchange(block_, block) != block) {
        const std::size_t first = frame - offset_;
        for (std::size_t i = 0; i < evidence_.size(); ++i) {
            write_terms(evidence_[i].features.view().row_range(
                            first, std::min(kBlockFrames, frames() - first)),
                        terms_[i].view());
        }
    }
}

void Scorer::score(State state) {
    std::array<float, kBlockFrames> sums{};
    std::array<float, kBlockFrames> part;
    for (std::size_t i = 0; i < evidence_.size(); ++i) {
        log_likelihoods((*evidence_[i].mixtures)[state], terms_[i].view(), scratch_.view(), part);
        for (std::size_t t = 0; t < kBlockFrames; ++t) {
            sums[t] -= evidence_[i].weight * part[t];
        }
    }
    std::ranges::copy(sums, costs_[state].begin());
    scored_block_[state] = block_;
}

}  // namespace leeward::asr
