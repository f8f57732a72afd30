#pragma once

#include "asr/recogniser.h"
#include "jobs/batch.h"
#include "jobs/corpus.h"

namespace leeward::jobs {

struct AlignJob {
    Path model;
    Path input;
    Path output = "-";
    bool replace = false;
    bool phones = false;
    Path lexicon;  ///< Empty for the model's.
    asr::EnsembleOptions ensemble;
};

struct RecognizeJob : AlignJob {
    Path language_model;  ///< Empty for the bigram of the training text.
    asr::SearchOptions search;
    media::Part part;
};

struct Transcription {
    Transcript transcript;
    Tally tally;
};

// The steps of `recognize`, for callers that keep a model.
std::unique_ptr<asr::Recogniser> make_recogniser(const RecognizeJob& job, const asr::Model& model);
Corpus read_recordings(const Path& input, media::Part part);
Transcription transcribe(const asr::Recogniser& recogniser, const Corpus& corpus,
                         const media::Observer& observer);

// In a corpus, the utterances that fail are left out and the rest are written.
Tally recognize(const RecognizeJob& job, const media::Observer& observer);
Tally align(const AlignJob& job, const media::Observer& observer);

}  // namespace leeward::jobs
