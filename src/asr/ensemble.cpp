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
constexpr int kAdaptationRounds = 2;

const std::vector<Mixture>& adapted_mixtures(const Member& member) {
    return (member.adapted.empty() ? member.mixtures : member.adapted).by_state();
}

}  // namespace

Scorer scorer_for(const Voter& voter, const Transforms& transforms) {
    std::vector<Evidence> evidence;
    for (const auto& [member, share, draws] : voter) {
        const auto found = transforms.find(member);
        const float weight = share / static_cast<float>(draws.size());
        for (const Matrix& features : draws) {
            evidence.push_back(found == transforms.end()
                                   ? Evidence{&member->mixtures.by_state(), features, weight}
                                   : Evidence{&adapted_mixtures(*member),
                                              transformed(found->second, features), weight});
        }
    }
    return Scorer(std::move(evidence));
}

Transforms learn_transforms(const Hmm& hmm, std::span<const Voter> voters,
                            std::span<const BestPath> paths) {
    std::map<const Member*, Adaptation> adaptations;
    for (std::size_t i = 0; i < voters.size(); ++i) {
        for (const Hearing& hearing : voters[i]) {
            adaptations[hearing.member].add(hmm, hearing.draws[0], paths[i]);
        }
    }
    Transforms transforms;
    for (const auto& [member, adaptation] : adaptations) {
        if (adaptation.frames() >= kLeastFramesToAdapt) {
            transforms[member] = adaptation.learn(adapted_mixtures(*member), kAdaptationRounds);
        }
    }
    return transforms;
}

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

std::vector<Voter> Ensemble::voters(std::span<const float> samples) const {
    const Matrix mel = mel_powers(samples);
    const bool blends = model_.chooses() && members_.size() > 1;
    const std::vector<float> shares =
        blends ? suitability(mel.view()) : std::vector(members_.size(), 1.0F);
    std::vector<Voter> voters(voter_count());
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
            features = project(members_[i]->projection, std::move(features));
        }
        voters[blends ? 0 : i].push_back({members_[i], shares[i], std::move(draws)});
    }
    return voters;
}

std::vector<Scorer> Ensemble::hear(std::span<const float> samples) const {
    std::vector<Scorer> scorers;
    for (const Voter& voter : voters(samples)) {
        scorers.push_back(scorer_for(voter));
    }
    return scorers;
}

}  // namespace leeward::asr
