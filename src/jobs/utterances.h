#pragma once

#include <span>

#include "jobs/batch.h"
#include "jobs/corpus.h"

namespace leeward::jobs {

/// For training and alignment, which need all of an utterance at once.
constexpr double kLongestUtteranceMinutes = 30;

/// Mono audio at the recogniser's rate.
struct Piece {
    const Segment* segment;
    double start_seconds;  ///< Within the segment.
    std::vector<float> samples;
};

enum class LongAudio { kRefuse, kCutAtPauses };

/// Calls `work` on every utterance, or piece of one, from all threads and in no set order.
/// With several utterances, a failure to read one, or a std::runtime_error from `work`, goes to
/// `observer.warn` and the rest go on. A std::system_error stops them all.
Tally for_each_utterance(const std::vector<Recording>& recordings, LongAudio long_audio,
                         const std::function<void(const Piece&)>& work,
                         const media::Observer& observer);

/// Drops the segments that have no text, and says so. Throws if none is left.
void keep_transcribed(const Path& corpus, std::vector<Recording>& recordings,
                      const Transcript& text, const media::Observer& observer);

}  // namespace leeward::jobs
