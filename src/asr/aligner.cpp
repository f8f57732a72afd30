#include "asr/aligner.h"

#include <stdexcept>

#include "asr/path_words.h"

namespace leeward::asr {
namespace {

EnsembleOptions one_voter(const Model& model, EnsembleOptions options) {
    if (!model.chooses() && options.only.empty()) {
        options.only = model.members.front().name;
    }
    return options;
}

}  // namespace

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
