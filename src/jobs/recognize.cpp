#include "jobs/recognize.h"

#include <mutex>
#include <set>

#include "corpus/text_files.h"
#include "io/whole_file.h"
#include "jobs/some_of.h"
#include "jobs/utterances.h"

namespace leeward::jobs {
namespace {

asr::Lexicon load_lexicon(const AlignJob& job, const asr::Model& model,
                          std::span<const std::string> words) {
    const auto parse = [&](std::string_view text) {
        return asr::Lexicon(text, model.hmm.phones, words);
    };
    return job.lexicon.empty()
               ? io::naming_failures(job.model, [&] { return parse(model.lexicon); })
               : corpus::parse_table(job.lexicon, parse);
}

std::vector<std::string> words_and_phones_in(const corpus::Corpus& corpus) {
    std::set<std::string> all;
    for (const Transcript* transcript : {&corpus.words, &corpus.phones}) {
        for (const auto& [id, words] : *transcript) {
            std::ranges::for_each(words, [&](const Word& word) { all.insert(word.text); });
        }
    }
    return {all.begin(), all.end()};
}

asr::Model load_model(const Path& path) {
    return io::naming_failures(
        path, [&] { return asr::parse_model(io::read_whole(path, asr::kLargestModelBytes)); });
}

io::OutputPlan plan_for(const AlignJob& job, const corpus::Corpus& corpus,
                        const Path& language_model = {}) {
    io::OutputPlan plan({job.model, job.lexicon, job.input / "text", language_model}, job.replace);
    for (const corpus::Recording& recording : corpus.recordings) {
        plan.add_input(recording.path);
    }
    return plan;
}

Transcription hear_all(const corpus::Corpus& corpus, LongAudio long_audio,
                       const std::function<Words(const Piece&)>& hear,
                       const io::Observer& observer) {
    Transcript transcript;
    std::mutex mutex;
    const Tally tally = for_each_utterance(
        corpus.recordings, long_audio,
        [&](const Piece& piece) {
            Words words = hear(piece);
            for (Word& word : words) {
                word.time = {word.time->start + piece.start_seconds,
                             word.time->end + piece.start_seconds};
            }
            const std::scoped_lock lock(mutex);
            std::ranges::move(words, std::back_inserter(transcript[piece.segment->id]));
        },
        observer);
    for (auto& [id, words] : transcript) {
        std::ranges::stable_sort(words, {}, [](const Word& word) { return word.time->start; });
    }
    return {std::move(transcript), tally};
}

Tally written(io::PendingFile& output, const Transcription& result) {
    corpus::write_transcript(output, result.transcript);
    return result.tally;
}

}  // namespace

std::unique_ptr<asr::Recogniser> make_recogniser(const RecognizeJob& job, const asr::Model& model) {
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
        const asr::Lexicon lexicon = load_lexicon(job, model, language.words());
        return std::make_unique<asr::Recogniser>(model, job.ensemble, job.search, lexicon,
                                                 std::move(language));
    });
}

corpus::Corpus read_recordings(const Path& input, io::Part part) {
    corpus::Corpus corpus = corpus::read_corpus(input, corpus::Use::kTesting);
    if (corpus.recordings.empty()) {
        throw io::FileError(input, "holds no audio or video");
    }
    part.keep_in(corpus.recordings);
    return corpus;
}

Transcription transcribe(const asr::Recogniser& recogniser, const corpus::Corpus& corpus,
                         const io::Observer& observer) {
    if (!recogniser.unknown_words().empty()) {
        observer.warn("these words are not in the lexicon, and cannot be recognised: " +
                      some_of(recogniser.unknown_words()));
    }
    const auto hear = [&](const Piece& piece) { return recogniser.recognise(piece.samples); };
    return hear_all(corpus, LongAudio::kCutAtPauses, hear, observer);
}

Tally recognize(const RecognizeJob& job, const io::Observer& observer) {
    const corpus::Corpus corpus = read_recordings(job.input, job.part);
    io::PendingFile output(plan_for(job, corpus, job.language_model), job.output);
    const asr::Model model = load_model(job.model);
    return written(output, transcribe(*make_recogniser(job, model), corpus, observer));
}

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
