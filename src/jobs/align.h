#pragma once

#include "jobs/hearing.h"

namespace leeward::jobs {

struct AlignJob : HearingJob {};

Transcription aligned(const AlignJob& job, const asr::Model& model, corpus::Corpus corpus,
                      const io::Observer& observer);
Tally align(const AlignJob& job, const io::Observer& observer);

}  // namespace leeward::jobs
