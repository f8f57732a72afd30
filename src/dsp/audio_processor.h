#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "dsp/matrix.h"

namespace leeward {

/// Far past full scale even for floats saved at the scale of 32-bit integers.
constexpr float kLargestSample = 1e10F;

inline bool are_plausible(std::span<const float> samples) {
    return std::ranges::count_if(samples, [](float x) { return std::abs(x) <= kLargestSample; }) ==
           std::ssize(samples);
}

/// Takes some rows off the front of contiguous (samples, channels), and returns them as (channels,
/// samples). Throws std::invalid_argument unless they are plausible.
Matrix take_piece(ConstMatrixView& interleaved);

/// What the channels are, as far as the file says.
enum class Layout {
    kUnknown,    ///< Mono, stereo, or tracks with no places.
    kSurround,   ///< More than two loudspeakers, in WAV's order.
    kAmbisonic,  ///< One sound field.
};

struct StreamFormat {
    int sample_rate = 0;
    std::size_t channels = 0;
    Layout layout = Layout::kUnknown;

    static constexpr int kLowestRate = 8000;
    static constexpr int kHighestRate = 500000;
    static constexpr std::size_t kMostChannels = 64;

    /// Says which of those limits is passed, if any.
    std::optional<std::string> fault() const;
    /// Throws the fault as a std::invalid_argument.
    void validate() const;
};

/// Above 80 Hz, on an arbitrary scale.
struct Energies {
    double wind = 0;
    double rest = 0;

    void operator+=(Energies more) {
        wind += more.wind;
        rest += more.rest;
    }
};

/// Some samples of an input, and their result. Both are (channels, samples).
struct Stretch {
    ConstMatrixView input;
    MatrixView output;
    bool unchanged = false;  ///< If set, the output is the input, bit for bit.
    // What a cleaner found.
    bool windy = false;
    Energies energies;
};

/// Turns a stream of audio into another of the same length and timing.
class AudioProcessor {
public:
    /// Gets each stretch in order, from within `push` and `finish`.
    using Sink = std::function<void(const Stretch& stretch)>;

    virtual ~AudioProcessor() = default;
    /// `audio` is (channels, samples).
    virtual void push(ConstMatrixView audio) = 0;
    virtual void finish() = 0;
};

}  // namespace leeward
