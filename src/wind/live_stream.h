#pragma once

#include <atomic>

#include "wind/controls.h"
#include "wind/live_channel.h"

namespace leeward {

/// The causal network on some channels, with controls, for an audio callback.
class LiveStream {
public:
    static constexpr int kLowestRate = 1000;
    static constexpr int kHighestRate = 768000;

    /// Throws std::invalid_argument on a rate past those, or too many channels.
    LiveStream(int sample_rate, std::size_t channels);

    std::size_t channels() const { return scratch_.rows(); }
    std::size_t latency() const { return channels_.front().latency(); }

    /// From any thread. The value is held to its range, and NaN is ignored.
    void set(ControlNumber control, float value) noexcept;
    float get(ControlNumber control) const noexcept { return values_[control]; }

    /// Forgets the audio so far. It allocates.
    void reset();

    // Inputs and outputs may be the same memory. Neither call allocates or locks.
    void process(const float* const* inputs, float* const* outputs, std::size_t frames) noexcept;
    void process_interleaved(const float* input, float* output, std::size_t frames) noexcept;

private:
    /// in(channel, frame) and out(channel, frame) are samples.
    template <class In, class Out>
    void run(In in, Out out, std::size_t frames) noexcept;

    int sample_rate_;
    Matrix scratch_;
    std::vector<LiveChannel> channels_;
    std::array<std::atomic<float>, kControls.size()> values_;
};

}  // namespace leeward
