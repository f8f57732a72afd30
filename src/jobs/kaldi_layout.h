#pragma once

#include "jobs/corpus.h"

namespace leeward::jobs {

/// From `wav.scp`, with `segments` and `utt2spk` if they are there. No command in it is ever run.
std::vector<Recording> read_kaldi_recordings(const media::Path& folder);

}  // namespace leeward::jobs
