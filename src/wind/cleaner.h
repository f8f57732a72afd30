#pragma once

#include <memory>

#include "dsp/audio_processor.h"
#include "wind/method.h"

namespace leeward {

/// Cleans a recording of any length with any method, in constant memory and on all threads.
/// The output is as long as the input and has no delay. It does not depend on the thread count or
/// on how the calls to `push` divide the audio. Each channel is cleaned by itself.
/// `depth` is the share of the wind that is taken out.
std::unique_ptr<AudioProcessor> make_cleaner(std::shared_ptr<const Method> method,
                                             StreamFormat format, float depth,
                                             AudioProcessor::Sink sink);

/// The whole of a recording that is in memory, (channels, samples).
Matrix clean(std::shared_ptr<const Method> method, ConstMatrixView audio, int sample_rate,
             float depth = 1);

/// The same for contiguous (samples, channels), in place. `tick` is called now and then, and may
/// throw; the audio changes only if all goes well. Throws on samples that are not finite.
void clean_interleaved(
    std::shared_ptr<const Method> method, MatrixView audio, int sample_rate, float depth,
    const std::function<void()>& tick = [] {});

}  // namespace leeward
