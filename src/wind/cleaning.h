#pragma once

// The two ways to share a recording among threads, which `make_cleaner` chooses between.

#include <tbb/task_group.h>

#include "dsp/audio_processor.h"
#include "wind/method.h"

namespace leeward {

/// So many stay in the cache while a sink works on them.
constexpr std::size_t kCachedSamples = 8192;

struct Cleaning {
    std::shared_ptr<const Method> method;
    StreamFormat format;
    float depth;
    AudioProcessor::Sink sink;

    /// Turns the wind into what is left of the input.
    void subtract(std::span<const float> input, std::span<float> wind) const {
        std::ranges::transform(input, wind, wind.begin(),
                               [share = depth](float x, float w) { return x - share * w; });
    }
};

/// For a method that looks ahead. Blocks are cleaned apart, and fade into each other.
std::unique_ptr<AudioProcessor> make_block_cleaner(Cleaning cleaning);

/// For a causal method. Analysis, estimation and synthesis run side by side, a stretch apart.
std::unique_ptr<AudioProcessor> make_causal_cleaner(Cleaning cleaning);

/// Declare it after what its tasks use.
struct Tasks : tbb::task_group {
    ~Tasks() noexcept {
        cancel();
        try {
            wait();
        } catch (...) {  // an earlier error is already on its way to the caller
        }
    }
};

}  // namespace leeward
