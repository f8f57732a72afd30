#pragma once

#include "jobs/items.h"
#include "jobs/sounds.h"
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

/// In each file's first audio track.
DetectionReport detect(const DetectJob& job, const io::Observer& observer);
/// With these in place of the job's inputs.
DetectionReport detect(const DetectJob& job, const std::vector<media::Sound>& sounds,
                       const io::Observer& observer);

/// `light`, `moderate` or `strong`.
const char* force_of(double level_db);

}  // namespace leeward::jobs
