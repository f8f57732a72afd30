#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "wind/method.h"

namespace leeward {

/// One channel through a causal method, for an audio callback. The output does not depend on how
/// the calls divide the samples.
class LiveChannel {
public:
    LiveChannel(std::shared_ptr<const Method> method, int sample_rate);

    /// The output's delay in samples.
    std::size_t latency() const { return stft_.sizes().window; }

    /// output = delayed input - depth * wind; or with `removed`, depth * wind. A change in either
    /// glides over 20 ms. The spans have one size, and may be the same. Never allocates or locks.
    void process(std::span<const float> input, std::span<float> output, float depth,
                 bool removed = false) noexcept;

private:
    /// The weights of the input and of the wind.
    using Blend = std::array<float, 2>;

    void run_frames(std::size_t frames) noexcept;
    void play(std::span<float> output, Blend wanted) noexcept;

    std::shared_ptr<const Method> method_;
    Stft stft_;
    std::unique_ptr<Estimator> estimator_;
    Spectrogram noisy_;
    Spectrogram wind_spectra_;
    // These two are aligned in time. Their first hop is finished and is being played; the next
    // frame starts after it.
    std::vector<float> input_;
    std::vector<float> wind_;
    std::optional<Blend> blend_;
    std::size_t pending_ = 0;  ///< Samples taken since the last whole hop.
};

}  // namespace leeward
