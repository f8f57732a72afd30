#pragma once

#include <vector>

#include "io/path.h"

namespace leeward::media {

/// The times that a player shows for a file's first audio track, which may start after the picture
/// or have holes in it.
class PlayerClock {
public:
    /// It decodes the track of a film. For sound alone, or a pipe, it counts the samples.
    explicit PlayerClock(const Path& path);

    /// Of the sample that has `audio_seconds` of samples before it.
    double time_of(double audio_seconds) const;

private:
    /// From these seconds of samples on, the clock is this far ahead.
    std::vector<std::pair<double, double>> offsets_{{0, 0}};
};

}  // namespace leeward::media
