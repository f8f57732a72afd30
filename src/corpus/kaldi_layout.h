#pragma once

#include "corpus/corpus.h"

namespace leeward::corpus {

/// From `wav.scp`, with `segments` and `utt2spk` if they are there. No command in it is ever run.
std::vector<Recording> read_kaldi_recordings(const Path& folder);

}  // namespace leeward::corpus
