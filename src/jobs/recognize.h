#pragma once

#include "asr/recogniser.h"
#include "jobs/hearing.h"

namespace leeward::jobs {

struct RecognizeJob : HearingJob {
    Path language_model;  ///< Empty for the bigram of the training text.
    asr::SearchOptions search;
    io::Part part;
};

// The steps of `recognize`, for callers that keep a model.
std::unique_ptr<asr::Recogniser> make_recogniser(const RecognizeJob& job, const asr::Model& model,
                                                 const io::Observer& observer);
Transcription transcribe(const asr::Recogniser& recogniser, const corpus::Corpus& corpus,
                         const io::Observer& observer);

// In a corpus, the utterances that fail are left out and the rest are written.
Tally recognize(const RecognizeJob& job, const io::Observer& observer);

}  // namespace leeward::jobs
