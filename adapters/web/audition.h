#pragma once

#include "media/seeking_reader.h"
#include "offline/cleaner.h"

namespace leeward::web {

/// What the page's user has set.
struct Choices {
    float strength;
    float sensitivity;
    std::optional<std::vector<Interval>> only;
    std::vector<Interval> keep;

    /// For audio that starts `origin` seconds into the recording.
    Cleaning cleaning(double origin = 0) const;
};

/// Cleans a stretch for the player, which so needs no store of the whole recording. The rows are
/// the input's left and right, and then those of what is removed.
Matrix audition(media::SeekingReader& reader, const Choices& choices, Interval time,
                int sample_rate);

}  // namespace leeward::web
