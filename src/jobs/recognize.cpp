#include "jobs/recognize.h"

#include "corpus/text_files.h"
#include "jobs/some_of.h"

namespace leeward::jobs {

std::unique_ptr<asr::Recogniser> make_recogniser(const RecognizeJob& job, const asr::Model& model,
                                                 const io::Observer& observer) {
    if (job.phones && !job.language_model.empty()) {
        throw std::invalid_argument("--lm is a model of words, and so excludes --phones");
    }
    const Path& source = job.language_model.empty() ? job.model : job.language_model;
    return io::naming_failures(source, [&] {
        if (job.phones) {
            return std::make_unique<asr::Recogniser>(model, job.ensemble, job.search);
        }
        asr::NGram language(job.language_model.empty() ? model.word_bigram
                                                       : corpus::read_text(source));
        const asr::Lexicon lexicon = load_lexicon(job, model, language.words(), observer);
        return std::make_unique<asr::Recogniser>(model, job.ensemble, job.search, lexicon,
                                                 std::move(language));
    });
}

Transcription transcribe(const asr::Recogniser& recogniser, const corpus::Corpus& corpus,
                         const io::Observer& observer) {
    if (!recogniser.unknown_words().empty()) {
        observer.warn("these words are not in the lexicon, and cannot be recognised: " +
                      some_of(recogniser.unknown_words()));
    }
    PieceWords words;
    const auto hear = [&](std::span<const Piece> pieces, const io::Observer& shared) {
        std::vector<std::span<const float>> utterances;
        for (const Piece& piece : pieces) {
            utterances.emplace_back(piece.samples);
        }
        std::vector<Words> heard = recogniser.recognise(utterances, [&] { shared.progress(0); });
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            words.add(pieces[i], std::move(heard[i]));
        }
    };
    const Tally tally = for_each_sitting(corpus.recordings, hear, observer);
    return {std::move(words).in_order(), tally};
}

Tally recognize(const RecognizeJob& job, const io::Observer& observer) {
    corpus::check_transcript_name(job.output);
    const corpus::Corpus corpus = read_recordings(job.input, job.part);
    io::PendingFile output(plan_for(job, corpus, job.language_model), job.output);
    const asr::Model model = load_model(job.model);
    return written(output, transcribe(*make_recogniser(job, model, observer), corpus, observer));
}

}  // namespace leeward::jobs
