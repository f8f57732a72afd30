#include "asr/recogniser.h"

#include <tbb/parallel_for.h>

#include "asr/path_words.h"
#include "dsp/levels.h"
#include "transcript/rover.h"

namespace leeward::asr {
namespace {

struct SearchDefaults {
    LanguageWeights weights;
    Beam beam;

    LanguageWeights weights_with(const SearchOptions& options) const {
        return {options.lm_scale.value_or(weights.scale),
                options.penalty.value_or(weights.penalty)};
    }
    Beam beam_with(const SearchOptions& options) const {
        return {options.beam.value_or(beam.width), beam.most_paths};
    }
};

constexpr SearchDefaults kForPhones{{.scale = 5, .penalty = 0}, {.width = 50, .most_paths = 3000}};
constexpr SearchDefaults kForWords{{.scale = 13, .penalty = 0}, {.width = 160, .most_paths = 3000}};

/// The first pass only has to be right often enough to learn a transform from.
constexpr float kFirstBeamShare = 0.5F;

constexpr RoverOptions kVoting{
    .align_by = AlignBy::kTime, .vote = Vote::kMeanConfidence, .alpha = 0.7, .exact = true};

}  // namespace

Recogniser::Recogniser(const Model& model, const EnsembleOptions& ensemble,
                       const SearchOptions& search)
    : hmm_(model.hmm),
      ensemble_(model, ensemble),
      grammar_(
          NGram(search.bigram || model.phone_trigram.empty() ? model.phone_bigram
                                                             : model.phone_trigram),
          [this](const std::string& name) {
              const auto phone = std::ranges::find(hmm_.phones, name);
              return std::vector(phone == hmm_.phones.end() ? 0 : 1,
                                 Pronunciation{static_cast<Phone>(phone - hmm_.phones.begin())});
          },
          kForPhones.weights_with(search)),
      beam_(kForPhones.beam_with(search)),
      adapts_(model.adapts && search.adapts) {}

Recogniser::Recogniser(const Model& model, const EnsembleOptions& ensemble,
                       const SearchOptions& search, const Lexicon& lexicon, NGram language)
    : hmm_(model.hmm),
      ensemble_(model, ensemble),
      grammar_(
          std::move(language),
          [&](const std::string& word) {
              const std::span<const Pronunciation> ways = lexicon.find(word);
              return std::vector(ways.begin(), ways.end());
          },
          kForWords.weights_with(search)),
      beam_(kForWords.beam_with(search)),
      adapts_(model.adapts && search.adapts) {}

BestPath Recogniser::decode(Scorer scorer, Beam beam) const {
    std::unique_ptr<Decoder> decoder;
    if (!idle_decoders_.try_pop(decoder)) {
        decoder = std::make_unique<Decoder>(hmm_, grammar_);
    }
    BestPath path = decoder->decode(scorer, beam);
    idle_decoders_.push(std::move(decoder));
    return path;
}

std::vector<BestPath> Recogniser::decode_all(std::span<const Voter> utterances,
                                             const std::function<void()>& tick) const {
    std::vector<BestPath> paths(utterances.size());
    const auto search = [&](const Transforms& transforms, float beam_share) {
        tbb::parallel_for(std::size_t{0}, paths.size(), [&](std::size_t i) {
            if (!utterances[i].empty()) {
                paths[i] = decode(scorer_for(utterances[i], transforms),
                                  {beam_share * beam_.width, beam_.most_paths});
            }
            tick();
        });
    };
    std::size_t frames = 0;
    for (const Voter& voter : utterances) {
        frames += voter.empty() ? 0 : voter[0].draws[0].rows();
    }
    Transforms transforms;
    if (adapts_ && frames >= kLeastFramesToAdapt) {
        search(transforms, kFirstBeamShare);
        transforms = learn_transforms(hmm_, utterances, paths);
    }
    search(transforms, 1);
    return paths;
}

std::vector<Words> Recogniser::recognise(std::span<const std::span<const float>> utterances,
                                         const std::function<void()>& tick) const {
    // By voter, and then by utterance. An utterance with nothing to hear has no hearings.
    std::vector heard(ensemble_.voter_count(), std::vector<Voter>(utterances.size()));
    tbb::parallel_for(std::size_t{0}, utterances.size(), [&](std::size_t i) {
        if (frame_count(utterances[i].size()) >= kPositions && peak(as_row(utterances[i])) > 0) {
            std::vector<Voter> voters = ensemble_.voters(utterances[i]);
            for (std::size_t voter = 0; voter < voters.size(); ++voter) {
                heard[voter][i] = std::move(voters[voter]);
            }
        }
        tick();
    });
    std::vector<std::vector<Words>> votes(utterances.size());
    for (const std::vector<Voter>& by_one : heard) {
        const std::vector<BestPath> paths = decode_all(by_one, tick);
        for (std::size_t i = 0; i < paths.size(); ++i) {
            votes[i].push_back(labelled_words(paths[i], grammar_.model().words()));
        }
    }
    std::vector<Words> results;
    results.reserve(votes.size());
    for (const std::vector<Words>& own : votes) {
        results.push_back(own.size() == 1 ? own[0] : rover(own, kVoting));
    }
    return results;
}

Words Recogniser::recognise(std::span<const float> samples) const {
    return recognise({&samples, 1}, [] {})[0];
}

}  // namespace leeward::asr
