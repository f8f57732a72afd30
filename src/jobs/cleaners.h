#pragma once

#include "jobs/times.h"
#include "offline/cleaner.h"
#include "wind/methods/choice.h"

namespace leeward::jobs {

/// How to clean, whatever holds the audio.
struct CleaningOptions {
    MethodOptions method;
    Path dictionary;
    Path oracle;
    bool for_asr = false;
    float strength = kControls[kStrength].usual;
    std::optional<float> limit_db;  ///< By default none, or kAsrLimitDb `for_asr`.
    float sensitivity = kControls[kSensitivity].usual;
    Times only;
    Times keep;
    Channels channels = Channels::kByTheFile;
};

/// Makes a cleaner for each track of a job. Threads may share it.
class Cleaners {
public:
    /// Reads the files that the options name.
    explicit Cleaners(CleaningOptions options);

    /// The files that a job with these options reads, and so must not write.
    static std::vector<Path> files_read(const CleaningOptions& options);

    /// `name` is the file's path within its folder, or empty if it came alone.
    std::unique_ptr<AudioProcessor> make(const StreamFormat& format, const Path& name,
                                         AudioProcessor::Sink sink) const;

    /// For audio that has no oracle.
    const Cleaning& cleaning() const { return cleaning_; }

private:
    CleaningOptions options_;
    Cleaning cleaning_;
};

/// The recogniser's preprocessor. Its gate is always open, since its member has heard only wind.
Matrix remove_wind(std::span<const float> samples);

}  // namespace leeward::jobs
