#pragma once

#include <span>

#include "corpus/corpus.h"
#include "jobs/items.h"

namespace leeward::jobs {

/// For training and alignment, which need all of an utterance at once.
constexpr double kLongestUtteranceMinutes = 30;

/// Mono audio at the recogniser's rate.
struct Piece {
    const corpus::Segment* segment;
    double start_seconds;  ///< Within the segment.
    std::vector<float> samples;
};

enum class LongAudio { kRefuse, kCutAtPauses };

/// Calls `work` on every utterance, or piece of one, from all threads and in no set order.
/// With several utterances, one that fails goes to `observer.warn` and the rest go on.
Tally for_each_utterance(const std::vector<corpus::Recording>& recordings, LongAudio long_audio,
                         const std::function<void(const Piece&)>& work,
                         const io::Observer& observer);

/// Calls work(pieces, an observer) on each sitting: up to six minutes of one speaker's pieces, in
/// order. What they are does not depend on the threads. Failures are as above.
using SittingWork = std::function<void(std::span<const Piece>, const io::Observer&)>;
Tally for_each_sitting(const std::vector<corpus::Recording>& recordings, const SittingWork& work,
                       const io::Observer& observer);

/// Drops the segments that have no text, and says so. Throws if none is left.
void keep_transcribed(const Path& corpus, std::vector<corpus::Recording>& recordings,
                      const Transcript& text, const io::Observer& observer);

}  // namespace leeward::jobs
