#pragma once

#include <atomic>

#include "wind/engine.h"

namespace leeward {

/// The causal network on a group of channels, with controls, for an audio callback. The output does
/// not depend on how the calls divide the samples. Only the constructor allocates, and nothing
/// locks.
class LiveStream {
public:
    static constexpr int kLowestRate = 1000;
    static constexpr int kHighestRate = 768000;

    /// Throws std::invalid_argument on a rate past those, or too many channels.
    LiveStream(int sample_rate, std::size_t channels);

    std::size_t channels() const { return input_.rows(); }
    /// The output's delay in samples.
    std::size_t latency() const { return engine_.sizes().window; }

    // These three from any thread. A value is held to its range, and NaN is ignored.
    void set(ControlNumber control, float value) noexcept;
    float get(ControlNumber control) const noexcept { return values_[control]; }
    /// Whether the gate is open at the end of the output so far.
    bool hears_wind() const noexcept { return hears_wind_; }

    /// Forgets the audio so far, and keeps the controls.
    void reset() noexcept;

    // Inputs and outputs may be the same memory.
    void process(const float* const* inputs, float* const* outputs, std::size_t frames) noexcept;
    void process_interleaved(const float* input, float* output, std::size_t frames) noexcept;

private:
    /// in(channel, frame) and out(channel, frame) are samples.
    template <class In, class Out>
    void run(In in, Out out, std::size_t frames) noexcept;

    std::shared_ptr<const Method> method_;
    Marks marks_;
    Engine engine_;
    // These two are aligned in time. Their first hop is finished and is being played; the next
    // frame starts after it.
    Matrix input_;
    Matrix output_;
    std::size_t pending_ = 0;  ///< Samples taken since the last whole hop.
    std::array<Hop, CausalEstimator::kMostFrames> hops_;
    std::array<std::atomic<float>, kControls.size()> values_;
    std::atomic<bool> hears_wind_ = false;
};

}  // namespace leeward
