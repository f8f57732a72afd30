#pragma once

#include <functional>
#include <memory>
#include <string>

#include "dsp/audio_processor.h"
#include "media/file_error.h"

namespace leeward::media {

/// Of a folder's files, every `count`th from the one at `index`.
struct Part {
    std::size_t index = 0;
    std::size_t count = 1;

    template <class T>
    void keep_in(std::vector<T>& items) const {
        std::vector<T> kept;
        for (std::size_t i = index; i < items.size() && count > 0; i += count) {
            kept.push_back(std::move(items[i]));
        }
        items = std::move(kept);
    }
};

struct RewritePaths {
    Path input;
    Path output;
    Path removed;  ///< For input minus output. Empty for none.
    bool replace = false;
    Part part;
};

struct Observer {
    /// From 0 to 1. It may throw to stop the job.
    std::function<void(double fraction)> progress = [](double /*fraction*/) {};
    std::function<void(const std::string& message)> warn = [](const std::string& /*message*/) {};
};

struct TrackInfo {
    std::size_t number;  ///< Among the audio tracks, from 0.
    StreamFormat format;
    bool clips;  ///< Whether the output cannot hold samples past full scale.
};

using MakeProcessor = std::function<std::unique_ptr<AudioProcessor>(const TrackInfo& track,
                                                                    AudioProcessor::Sink sink)>;

/// Writes the input again with every audio track processed, and all else as it was.
void rewrite_audio(const RewritePaths& paths, const MakeProcessor& make_processor,
                   const Observer& observer);

}  // namespace leeward::media
