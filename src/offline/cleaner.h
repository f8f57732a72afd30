#pragma once

#include <memory>

#include "dsp/audio_processor.h"
#include "wind/controls.h"
#include "wind/detection.h"
#include "wind/marks.h"
#include "wind/method.h"

namespace leeward {

/// Whether a recording's channels are microphones of one scene.
enum class Channels { kByTheFile, kTogether, kApart };

/// How a recording is to be cleaned.
struct Cleaning {
    std::shared_ptr<const Method> method;
    Settings settings;
    Marks marks;
    Channels channels = Channels::kByTheFile;
};

/// Cleans a recording of any length, in constant memory and on all threads. The output is as long
/// as the input and has no delay. It does not depend on the thread count or on how the calls to
/// `push` divide the audio. Throws std::invalid_argument on a format or a setting past its limits.
std::unique_ptr<AudioProcessor> make_cleaner(Cleaning cleaning, StreamFormat format,
                                             AudioProcessor::Sink sink);

/// Gives the next (channels, samples) of a recording, and none at its end.
using Reader = std::function<ConstMatrixView()>;

/// Asks the gate, and does not clean.
Detection detect_wind(float sensitivity, StreamFormat format, const Reader& read);

/// The whole of a recording that is in memory, (channels, samples).
Matrix clean(Cleaning cleaning, ConstMatrixView audio, int sample_rate);

/// Called now and then during long work. It may throw.
using Tick = std::function<void()>;

// These take contiguous (samples, channels), and throw on samples that are not finite.

/// Fills `output`, which lies apart from `audio`.
void clean_interleaved(
    Cleaning cleaning, ConstMatrixView audio, int sample_rate, MatrixView output,
    const Tick& tick = [] {});
Detection detect_interleaved(
    float sensitivity, ConstMatrixView audio, int sample_rate, const Tick& tick = [] {});

}  // namespace leeward
