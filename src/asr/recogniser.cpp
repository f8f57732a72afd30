#include "asr/recogniser.h"

#include <stdexcept>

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

/// name(first visit of a phone) is what ends with that phone: a word, "" for a pause, or nothing.
template <class Name>
Words words_along(const BestPath& path, Name name) {
    Words words;
    const std::span<const Visit> visits = path.visits;
    std::size_t start = 0;
    double confidence = 0;
    for (std::size_t i = 0; i < visits.size(); ++i) {
        const std::size_t end = visits[i].first_frame + visits[i].frames;
        confidence += visits[i].confidence * static_cast<double>(visits[i].frames);
        if (visits[i].place.position != kLastPosition && i + 1 < visits.size()) {
            continue;
        }
        if (const std::optional<std::string> text = name(visits[i - visits[i].place.position])) {
            if (!text->empty()) {
                words.push_back({*text,
                                 Interval{static_cast<double>(start) * kFrameSeconds,
                                          static_cast<double>(end) * kFrameSeconds},
                                 std::min(1.0, confidence / static_cast<double>(end - start))});
            }
            start = end;
            confidence = 0;
        }
    }
    return words;
}

template <class Texts>
Words labelled_words(const BestPath& path, const Texts& texts) {
    return words_along(path, [&](const Visit& visit) -> std::optional<std::string> {
        if (visit.label == Grammar::kWithinWord) {
            return std::nullopt;
        }
        return visit.label == Grammar::kPause
                   ? ""
                   : std::string(texts[static_cast<std::size_t>(visit.label)]);
    });
}

EnsembleOptions one_voter(const Model& model, EnsembleOptions options) {
    if (!model.chooses() && options.only.empty()) {
        options.only = model.members.front().name;
    }
    return options;
}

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

Aligner::Aligner(const Model& model, const EnsembleOptions& ensemble, const Lexicon& lexicon,
                 bool phones)
    : hmm_(model.hmm),
      ensemble_(model, one_voter(model, ensemble)),
      lexicon_(lexicon),
      phones_(phones) {}

Words Aligner::align(std::span<const float> samples, const Words& words) const {
    std::vector<std::string_view> texts;
    for (const Word& word : words) {
        if (!word.text.empty()) {
            texts.emplace_back(word.text);
        }
    }
    if (texts.empty()) {
        return {};
    }
    const std::optional<BestPath> path =
        frame_count(samples.size()) < kPositions
            ? std::nullopt
            : force_align(hmm_, Sentence(texts, lexicon_), ensemble_.hear(samples)[0]);
    if (!path) {
        throw std::runtime_error("the audio does not fit its text");
    }
    Words timed =
        !phones_ ? labelled_words(*path, texts) : words_along(*path, [&](const Visit& visit) {
            return visit.place.phone == kSilence ? "" : hmm_.phones[visit.place.phone];
        });
    // With nothing else to choose, the shares say nothing of whether the text is right.
    std::ranges::for_each(timed, [](Word& word) { word.confidence.reset(); });
    return timed;
}

}  // namespace leeward::asr
