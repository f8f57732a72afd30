#pragma once

// Which utterances are adapted to together.

#include <map>

#include "corpus/corpus.h"

namespace leeward::jobs {

/// By each utterance's ID: its speaker where the corpus names one, and otherwise its recording. A
/// folder names a speaker only if other folders hold recordings too.
std::map<std::string, std::string> voices_of(const std::vector<corpus::Recording>& recordings);

/// Recordings that are read in turn: a few dozen of one speaker's, or one with several speakers.
/// The recordings of any choice of these groups fall into the same groups again.
using VoiceGroup = std::vector<const corpus::Recording*>;
std::vector<VoiceGroup> group_by_speaker(const std::vector<corpus::Recording>& recordings);

}  // namespace leeward::jobs
