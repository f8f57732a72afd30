#pragma once

#include <cstdint>
#include <vector>

#include "dsp/stft.h"

namespace leeward {

/// For a sound field, whose wind is in every channel: gives all channels of a frame, as (channels,
/// bins), the one real gain that comes nearest to their own results. No direction can then change.
void share_one_gain(ConstSpectra noisy, Spectra wind) noexcept;

/// Keeps sounds where they were among a group of channels.
///
/// A channel that hears a source faintly loses more of it with the wind than one that hears it
/// well, which would pull the source towards the louder. In each band, let Y_r be the loudest
/// cleaned channel. One microphone's wind is not in another's result, so the noisy channels X still
/// give the true ratio a = E[X_c Y_r*] / E[X_r Y_r*]. Each channel gets back as much of Y_r as
/// restores that ratio, if X_c and Y_r are correlated beyond chance. So unrelated tracks get none.
class Directions {
public:
    Directions(std::size_t channels, std::size_t bins);

    void reset() noexcept;
    /// The next frame, as (channels, bins). Only channels that are `open` change.
    void keep(ConstSpectra noisy, Spectra wind, std::span<const std::uint8_t> open) noexcept;

private:
    /// Running sums for one channel c and one reference r.
    struct Sums {
        std::complex<double> noisy;    ///< X_c Y_r*
        std::complex<double> cleaned;  ///< Y_c Y_r*
        double chance = 0;             ///< The variance of `noisy`, were the two unrelated.
    };

    void add(ConstSpectra noisy, ConstSpectra wind, View<Sums> sums) noexcept;
    void restore(Spectra wind, View<Sums> sums, std::span<const std::uint8_t> open) noexcept;

    std::size_t bands_;
    Array<Sums> sums_;  ///< (bands * channels, channels)
    Spectrogram cleaned_;
};

}  // namespace leeward
