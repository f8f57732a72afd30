#include "asr/ensemble.h"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>
#include <stdexcept>

#include "dsp/kernels.h"

namespace leeward::asr {
namespace {

/// The frames of an utterance count as this many independent ones.
constexpr float kSureness = 4;
constexpr float kLeastShare = 0.1F;

}  // namespace

Ensemble::Ensemble(const Model& model, EnsembleOptions options)
    : model_(model), options_(std::move(options)) {
    std::vector<std::string_view> names;
    for (const Member& member : model.members) {
        names.push_back(member.name);
        if (options_.only.empty() || options_.only == member.name) {
            members_.push_back(&member);
        }
    }
    if (members_.empty()) {
        throw std::invalid_argument(fmt::format("the model has no member called {}; it has {}",
                                                options_.only, fmt::join(names, ", ")));
    }
}

/// The chance of each member's condition, given the untreated audio. Slight chances become 0.
std::vector<float> Ensemble::suitability(ConstMatrixView mel) const {
    constexpr std::size_t kBlock = 64;
    const Matrix features = cepstral_features(mel);
    Matrix chances(members_.size(), 1);
    Matrix terms(kTerms, kBlock);
    Matrix scratch(kMostGaussians, kBlock);
    std::array<float, kBlock> scores{};
    const float weight = kSureness / static_cast<float>(features.rows());
    for (std::size_t first = 0; first < features.rows(); first += kBlock) {
        const std::size_t count = std::min(kBlock, features.rows() - first);
        write_terms(features.view().row_range(first, count), terms.view());
        for (std::size_t i = 0; i < members_.size(); ++i) {
            log_likelihoods(members_[i]->condition, terms.view(), scratch.view(), scores);
            chances[i][0] += weight * std::reduce(scores.data(), scores.data() + count);
        }
    }
    kernels::softmax(chances.view(), scores);
    std::vector<float> shares(chances.values().begin(), chances.values().end());
    const float least = kLeastShare * std::ranges::max(shares);
    std::ranges::replace_if(
        shares, [=](float share) { return share < least; }, 0.0F);
    const float total = std::reduce(shares.begin(), shares.end());
    std::ranges::for_each(shares, [=](float& share) { share /= total; });
    return shares;
}

std::vector<Scorer> Ensemble::hear(std::span<const float> samples) const {
    const Matrix mel = mel_powers(samples);
    const bool blends = model_.chooses() && members_.size() > 1;
    const std::vector<float> shares =
        blends ? suitability(mel.view()) : std::vector(members_.size(), 1.0F);
    std::vector<std::vector<Evidence>> voters(blends ? 1 : members_.size());
    for (std::size_t i = 0; i < members_.size(); ++i) {
        if (shares[i] == 0) {
            continue;
        }
        Treatment treatment = members_[i]->treatment;
        if (!options_.masks) {
            treatment.mask.reset();
        }
        const auto count =
            static_cast<std::size_t>(std::ceil(shares[i] * static_cast<float>(options_.draws)));
        std::vector<Matrix> draws =
            treated_features(treatment, options_.remove_wind, samples, mel.view(),
                             derive_seed(model_.seed, members_[i]->name), count);
        for (Matrix& features : draws) {
            voters[blends ? 0 : i].push_back({&members_[i]->mixtures,
                                              project(members_[i]->projection, std::move(features)),
                                              shares[i] / static_cast<float>(draws.size())});
        }
    }
    return {std::make_move_iterator(voters.begin()), std::make_move_iterator(voters.end())};
}

}  // namespace leeward::asr
