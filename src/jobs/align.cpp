#include "jobs/align.h"

#include <set>

#include "asr/aligner.h"

namespace leeward::jobs {
namespace {

std::vector<std::string> words_and_phones_in(const corpus::Corpus& corpus) {
    std::set<std::string> all;
    for (const Transcript* transcript : {&corpus.words, &corpus.phones}) {
        for (const auto& [id, words] : *transcript) {
            std::ranges::for_each(words, [&](const Word& word) { all.insert(word.text); });
        }
    }
    return {all.begin(), all.end()};
}

}  // namespace

Transcription aligned(const AlignJob& job, const asr::Model& model, corpus::Corpus corpus,
                      const io::Observer& observer) {
    const asr::Lexicon lexicon = load_lexicon(job, model, words_and_phones_in(corpus));
    // A model of TIMIT's phones knows them as its words.
    const bool by_phones =
        !corpus.phones.empty() &&
        std::ranges::all_of(corpus.phones.begin()->second, [&](const Word& phone) {
            const auto ways = lexicon.find(phone.text);
            return !ways.empty() && model.hmm.phones[ways[0][0]] == phone.text;
        });
    const Transcript& text = by_phones ? corpus.phones : corpus.words;
    keep_transcribed(job.input, corpus.recordings, text, observer);
    const asr::Aligner aligner(model, job.ensemble, lexicon, job.phones);
    const auto hear = [&](const Piece& piece) {
        return aligner.align(piece.samples, text.at(piece.segment->id));
    };
    return hear_all(corpus, LongAudio::kRefuse, hear, observer);
}

Tally align(const AlignJob& job, const io::Observer& observer) {
    corpus::Corpus corpus = read_recordings(job.input, {});
    io::PendingFile output(plan_for(job, corpus), job.output);
    return written(output, aligned(job, load_model(job.model), std::move(corpus), observer));
}

}  // namespace leeward::jobs
