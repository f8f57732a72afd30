#pragma once

#include "asr/recogniser.h"
#include "corpus/corpus.h"
#include "io/part.h"
#include "jobs/cleaners.h"
#include "jobs/items.h"

namespace leeward::jobs {

struct AlignJob {
    Path model;
    Path input;
    Path output = "-";
    bool replace = false;
    bool phones = false;
    Path lexicon;  ///< Empty for the model's.
    asr::EnsembleOptions ensemble{.remove_wind = remove_wind};
};

struct RecognizeJob : AlignJob {
    Path language_model;  ///< Empty for the bigram of the training text.
    asr::SearchOptions search;
    io::Part part;
};

struct Transcription {
    Transcript transcript;
    Tally tally;
};

// The steps of `recognize` and `align`, for callers that keep a model.
std::unique_ptr<asr::Recogniser> make_recogniser(const RecognizeJob& job, const asr::Model& model);
corpus::Corpus read_recordings(const Path& input, io::Part part);
Transcription transcribe(const asr::Recogniser& recogniser, const corpus::Corpus& corpus,
                         const io::Observer& observer);
Transcription aligned(const AlignJob& job, const asr::Model& model, corpus::Corpus corpus,
                      const io::Observer& observer);

// In a corpus, the utterances that fail are left out and the rest are written.
Tally recognize(const RecognizeJob& job, const io::Observer& observer);
Tally align(const AlignJob& job, const io::Observer& observer);

}  // namespace leeward::jobs
