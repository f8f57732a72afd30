#include "jobs/hearing.h"

#include "corpus/text_files.h"
#include "io/whole_file.h"
#include "jobs/voices.h"

namespace leeward::jobs {

asr::Lexicon load_lexicon(const HearingJob& job, const asr::Model& model,
                          std::span<const std::string> words, const io::Observer& observer) {
    const auto parse = [&](std::string_view text) {
        return asr::Lexicon(text, model.hmm.phones, words);
    };
    return job.lexicon.empty()
               ? io::naming_failures(job.model, [&] { return parse(model.lexicon); })
               : io::naming_failures(job.lexicon, [&] {
                     return parse(corpus::read_lexicon(job.lexicon, observer));
                 });
}

asr::Model load_model(const Path& path) {
    if (path == "english") {
        return asr::parse_model(built_in_english());
    }
    return io::naming_failures(path, [&] {
        return asr::parse_model(
            std::make_shared<const std::string>(io::read_whole(path, asr::kLargestModelBytes)));
    });
}

io::OutputPlan plan_for(const HearingJob& job, const corpus::Corpus& corpus,
                        const Path& other_input) {
    io::OutputPlan plan({job.model, job.lexicon, job.input / "text", other_input}, job.replace);
    for (const corpus::Recording& recording : corpus.recordings) {
        plan.add_input(recording.path);
    }
    return plan;
}

void PieceWords::add(const Piece& piece, Words words) {
    for (Word& word : words) {
        word.time = {word.time->start + piece.start_seconds, word.time->end + piece.start_seconds};
    }
    const std::scoped_lock lock(mutex_);
    std::ranges::move(words, std::back_inserter(transcript_[piece.segment->id]));
}

Transcript PieceWords::in_order() && {
    for (auto& [id, words] : transcript_) {
        std::ranges::stable_sort(words, {}, [](const Word& word) { return word.time->start; });
    }
    return std::move(transcript_);
}

Tally written(io::PendingFile& output, const Transcription& result) {
    corpus::write_transcript(output, result.transcript);
    return result.tally;
}

corpus::Corpus read_recordings(const Path& input, io::Part part) {
    corpus::Corpus corpus = corpus::read_corpus(input, corpus::Use::kTesting);
    if (corpus.recordings.empty()) {
        throw io::FileError(input, "holds no audio or video");
    }
    const std::map<std::string, std::string> voices = voices_of(corpus.recordings);
    for (corpus::Recording& recording : corpus.recordings) {
        for (corpus::Segment& segment : recording.segments) {
            segment.speaker = voices.at(segment.id);
        }
    }
    std::vector<VoiceGroup> groups = group_by_speaker(corpus.recordings);
    part.keep_in(groups);
    std::vector<corpus::Recording> kept;
    for (const VoiceGroup& group : groups) {
        std::ranges::for_each(group, [&](const corpus::Recording* one) { kept.push_back(*one); });
    }
    corpus.recordings = std::move(kept);
    return corpus;
}

}  // namespace leeward::jobs
