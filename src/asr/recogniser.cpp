#include "asr/recogniser.h"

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

constexpr RoverOptions kVoting{
    .align_by = AlignBy::kTime, .vote = Vote::kMeanConfidence, .alpha = 0.7, .exact = true};

}  // namespace

Recogniser::Recogniser(const Model& model, const EnsembleOptions& ensemble,
                       const SearchOptions& search)
    : hmm_(model.hmm),
      ensemble_(model, ensemble),
      grammar_(
          NGram(model.phone_bigram),
          [this](const std::string& name) {
              const auto phone = std::ranges::find(hmm_.phones, name);
              return std::vector(phone == hmm_.phones.end() ? 0 : 1,
                                 Pronunciation{static_cast<Phone>(phone - hmm_.phones.begin())});
          },
          kForPhones.weights_with(search)),
      beam_(kForPhones.beam_with(search)) {}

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
      beam_(kForWords.beam_with(search)) {}

Words Recogniser::recognise(std::span<const float> samples) const {
    if (frame_count(samples.size()) < kPositions || peak(as_row(samples)) == 0) {
        return {};
    }
    std::vector<Scorer> voters = ensemble_.hear(samples);
    std::unique_ptr<Decoder> decoder;
    if (!idle_decoders_.try_pop(decoder)) {
        decoder = std::make_unique<Decoder>(hmm_, grammar_);
    }
    std::vector<Words> votes;
    votes.reserve(voters.size());
    for (Scorer& scorer : voters) {
        votes.push_back(labelled_words(decoder->decode(scorer, beam_), grammar_.model().words()));
    }
    idle_decoders_.push(std::move(decoder));
    return votes.size() == 1 ? votes[0] : rover(votes, kVoting);
}

}  // namespace leeward::asr
