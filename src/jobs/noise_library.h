#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/file_error.h"
#include "noise/sources.h"

namespace leeward::jobs {

/// The start of a file's loudest channel, at an RMS of 1. Throws if it is silent.
Clip load_clip(const Path& path, int sample_rate, std::size_t most_seconds);

/// Makes the noise that a user names: `white`, `wind`, `babble:FOLDER`, `talker:FOLDER` or a file.
/// It may be used from several threads.
class NoiseLibrary {
public:
    explicit NoiseLibrary(const std::string& name);

    /// One channel of it. Talkers are other people than the one in `speech`, where the folder has
    /// any.
    std::unique_ptr<NoiseSource> make(int sample_rate, std::uint64_t seed, const Path& speech);

    /// The file that the noise comes from, if it is one.
    const Path& file() const { return file_; }

private:
    using Utterances = std::vector<Path>;

    std::unique_ptr<NoiseSource> make_talkers(int sample_rate, std::uint64_t seed,
                                              const Path& speech) const;

    std::string name_;
    Path file_;
    std::map<std::string, Utterances> speakers_;
    std::mutex mutex_;
    std::map<int, Clip> file_by_rate_;
};

}  // namespace leeward::jobs
