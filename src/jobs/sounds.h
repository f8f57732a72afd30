#pragma once

#include <algorithm>

#include "media/media_files.h"
#include "media/sound.h"

namespace leeward::jobs {

/// The files, and those in the folders.
inline std::vector<media::Sound> sounds_in(const std::vector<Path>& inputs) {
    std::vector<media::Sound> sounds;
    for (Path& file : media::with_folders_opened(inputs)) {
        sounds.push_back({std::move(file)});
    }
    return sounds;
}

inline std::vector<Path> paths_of(const std::vector<media::Sound>& sounds) {
    std::vector<Path> paths;
    std::ranges::transform(sounds, std::back_inserter(paths), &media::Sound::path);
    return paths;
}

}  // namespace leeward::jobs
