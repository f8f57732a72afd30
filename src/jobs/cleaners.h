#pragma once

#include <filesystem>

#include "dsp/audio_processor.h"
#include "wind/controls.h"
#include "wind/methods.h"

namespace leeward::jobs {

/// How to clean, whatever holds the audio.
struct CleaningOptions {
    MethodOptions method;
    std::filesystem::path dictionary;
    std::filesystem::path oracle;
    bool for_asr = false;
    float strength = kControls[kStrength].usual;
    std::optional<float> limit_db;  ///< By default none, or kAsrLimitDb `for_asr`.

    float depth() const {
        return removal_depth(strength,
                             limit_db.value_or(for_asr ? kAsrLimitDb : kControls[kLimit].usual));
    }
};

/// Makes a cleaner for each track of a job. Threads may share it.
class Cleaners {
public:
    /// Reads the files that the options name.
    explicit Cleaners(CleaningOptions options);

    /// The files that a job with these options reads, and so must not write.
    static std::vector<std::filesystem::path> files_read(const CleaningOptions& options);

    /// `name` is the file's path within its folder, or empty if it came alone.
    std::unique_ptr<AudioProcessor> make(const StreamFormat& format,
                                         const std::filesystem::path& name,
                                         AudioProcessor::Sink sink) const;

    const std::shared_ptr<const Method>& method() const { return method_; }

private:
    CleaningOptions options_;
    std::shared_ptr<const Method> method_;
};

}  // namespace leeward::jobs
