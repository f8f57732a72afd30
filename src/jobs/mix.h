#pragma once

#include <cstdint>
#include <string>

#include "jobs/rewriting.h"
#include "media/sound.h"

namespace leeward::jobs {

struct MixOptions {
    std::string noise;  ///< As NoiseLibrary takes it.
    double snr_db = 0;  ///< Over each whole track, and all its channels.
    std::uint64_t seed = 0;
};

struct MixJob {
    RewritePaths paths;
    MixOptions options;
};

/// Fills `output`, which is laid out as the samples are. If it `clips`, a mixture that would pass
/// full scale is turned down.
void mix(const media::Sound& sound, const MixOptions& options, bool clips, MatrixView output,
         const io::Observer& observer);

/// In a folder, each file's noise depends only on the seed and the file's name.
Tally mix(const RewritePaths& paths, const MixOptions& options, const io::Observer& observer);

}  // namespace leeward::jobs
