#pragma once

#include "dsp/stft.h"

namespace leeward {

/// Keeps one channel's cleaned spectrum free of holes and steps. It follows wind past the top of
/// the network's band, and takes nothing below the recording's own hiss.
class Finisher {
public:
    /// `edge` is the end of the bins that the network estimates.
    explicit Finisher(std::size_t edge) : edge_(edge) {}

    /// Every frame, windy or not.
    void listen(std::span<const std::complex<float>> noisy) noexcept;
    /// The frame that was last listened to.
    void finish(std::span<const std::complex<float>> noisy,
                std::span<std::complex<float>> wind) const noexcept;

private:
    /// False if it leaves no wind above the edge.
    bool follow_upwards(std::span<const std::complex<float>> noisy,
                        std::span<std::complex<float>> wind) const noexcept;

    std::size_t edge_;
    float hiss_ = 0;  ///< The least recent power of a bin just below the edge.
};

}  // namespace leeward
