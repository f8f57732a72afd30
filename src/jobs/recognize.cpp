#include "jobs/recognize.h"

#include <mutex>
#include <set>

#include "jobs/text_files.h"
#include "jobs/utterances.h"
#include "media/whole_file.h"

namespace leeward::jobs {
namespace {

asr::Lexicon load_lexicon(const AlignJob& job, const asr::Model& model,
                          std::span<const std::string> words) {
    const auto parse = [&](std::string_view text) {
        return asr::Lexicon(text, model.hmm.phones, words);
    };
    return job.lexicon.empty()
               ? media::naming_failures(job.model, [&] { return parse(model.lexicon); })
               : parse_table(job.lexicon, parse);
}

std::vector<std::string> words_and_phones_in(const Corpus& corpus) {
    std::set<std::string> all;
    for (const Transcript* transcript : {&corpus.words, &corpus.phones}) {
        for (const auto& [id, words] : *transcript) {
            std::ranges::for_each(words, [&](const Word& word) { all.insert(word.text); });
        }
    }
    return {all.begin(), all.end()};
}

asr::Model load_model(const Path& path) {
    return media::naming_failures(
        path, [&] { return asr::parse_model(media::read_whole(path, asr::kLargestModelBytes)); });
}

void refuse_inputs(const AlignJob& job, const Corpus& corpus) {
    for (const Path& input : {job.model, job.lexicon, job.input / "text"}) {
        media::refuse_same_file(input, job.output);
    }
    for (const Recording& recording : corpus.recordings) {
        media::refuse_same_file(recording.path, job.output);
    }
}

Transcription hear_all(const Corpus& corpus, LongAudio long_audio,
                       const std::function<Words(const Piece&)>& hear,
                       const media::Observer& observer) {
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

Tally written(media::PendingFile& output, const Transcription& result) {
    write_transcript(output, result.transcript);
    return result.tally;
}

}  // namespace

std::unique_ptr<asr::Recogniser> make_recogniser(const RecognizeJob& job, const asr::Model& model) {
    const Path& source = job.language_model.empty() ? job.model : job.language_model;
    return media::naming_failures(source, [&] {
        if (job.phones) {
            return std::make_unique<asr::Recogniser>(model, job.ensemble, job.search);
        }
        asr::NGram language(job.language_model.empty() ? model.word_bigram : read_text(source));
        const asr::Lexicon lexicon = load_lexicon(job, model, language.words());
        return std::make_unique<asr::Recogniser>(model, job.ensemble, job.search, lexicon,
                                                 std::move(language));
    });
}

Corpus read_recordings(const Path& input, media::Part part) {
    Corpus corpus = read_corpus(input, Use::kTesting);
    if (corpus.recordings.empty()) {
        throw media::FileError(input, "holds no audio or video");
    }
    part.keep_in(corpus.recordings);
    return corpus;
}

Transcription transcribe(const asr::Recogniser& recogniser, const Corpus& corpus,
                         const media::Observer& observer) {
    if (!recogniser.unknown_words().empty()) {
        observer.warn("these words are not in the lexicon, and cannot be recognised: " +
                      some_of(recogniser.unknown_words()));
    }
    const auto hear = [&](const Piece& piece) { return recogniser.recognise(piece.samples); };
    return hear_all(corpus, LongAudio::kCutAtPauses, hear, observer);
}

Tally recognize(const RecognizeJob& job, const media::Observer& observer) {
    const Corpus corpus = read_recordings(job.input, job.part);
    refuse_inputs(job, corpus);
    media::refuse_same_file(job.language_model, job.output);
    media::PendingFile output(job.output, job.replace);
    const asr::Model model = load_model(job.model);
    return written(output, transcribe(*make_recogniser(job, model), corpus, observer));
}

Tally align(const AlignJob& job, const media::Observer& observer) {
    Corpus corpus = read_recordings(job.input, {});
    refuse_inputs(job, corpus);
    media::PendingFile output(job.output, job.replace);
    const asr::Model model = load_model(job.model);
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
    return written(output, hear_all(corpus, LongAudio::kRefuse, hear, observer));
}

}  // namespace leeward::jobs
