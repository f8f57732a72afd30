#pragma once

#include "asr/recogniser.h"
#include "jobs/batch.h"

namespace leeward::jobs {

constexpr std::size_t kLargestModelBytes = std::size_t{400} << 20U;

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
};

asr::Model load_model(const Path& path);

// In a corpus, the utterances that fail are left out and the rest are written.
Tally recognize(const RecognizeJob& job, const media::Observer& observer);
Tally align(const AlignJob& job, const media::Observer& observer);

}  // namespace leeward::jobs
