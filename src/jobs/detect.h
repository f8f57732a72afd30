#pragma once

#include "jobs/items.h"
#include "media/sound.h"
#include "wind/controls.h"
#include "wind/detection.h"

namespace leeward::jobs {

struct DetectJob {
    std::vector<Path> inputs;  ///< Files or folders.
    Path labels;               ///< For Audacity, of a single file. Empty for none.
    bool replace = false;
    float sensitivity = kControls[kSensitivity].usual;
};

struct DetectionReport {
    std::vector<std::pair<Path, Detection>> files;
    std::size_t failed = 0;  ///< Among several. Each cause goes to the observer.
};

/// In each file's first audio track; or in `samples`, which then stand for the one input.
DetectionReport detect(const DetectJob& job, const io::Observer& observer,
                       const std::optional<media::Samples>& samples = {});

/// `light`, `moderate` or `strong`.
const char* force_of(double level_db);

}  // namespace leeward::jobs
