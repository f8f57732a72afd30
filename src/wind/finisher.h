#pragma once

#include "dsp/stft.h"

namespace leeward {

/// Keeps one channel's cleaned spectrum free of holes and steps. It follows wind past the top of
/// the network's band, and takes nothing below the recording's own hiss.
class Finisher {
public:
    explicit Finisher(const FrameSizes& sizes);

    /// Every frame, windy or not.
    void listen(std::span<const std::complex<float>> noisy) noexcept;
    /// The frame that was last listened to.
    void finish(std::span<const std::complex<float>> noisy,
                std::span<std::complex<float>> wind) const noexcept;

private:
    void follow_upwards(std::span<const std::complex<float>> noisy,
                        std::span<std::complex<float>> wind) const noexcept;

    std::size_t edge_;  ///< The end of the bins that the network estimates.
    float hiss_ = 0;    ///< The least recent power of a bin just below the edge.
};

}  // namespace leeward
