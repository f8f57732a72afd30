#pragma once

// The network's sizes. training/network.py defines the same, and describes the design.

#include <array>
#include <cstddef>

namespace leeward::net {

constexpr std::size_t kBins = 320;         ///< 25 Hz apart
constexpr std::size_t kFilteredBins = 64;  ///< Here phase goes in, and a complex filter comes out.
constexpr std::array<std::size_t, 17> kEdges{0,  4,  8,  12, 16, 20,  24,  28, 34,
                                             40, 48, 56, 64, 88, 128, 192, 320};
constexpr std::size_t kBands = kEdges.size() - 1;
constexpr std::size_t kContext = 2;  ///< Bins that a band sees beyond each edge.
constexpr std::size_t kPhaseFeatures = 4;
constexpr std::size_t kWidth = 64;  ///< Activations for each band.
constexpr std::size_t kSqueezed = 16;
constexpr std::size_t kMixerWidth = 192;
constexpr std::size_t kBlocks = 2;  ///< In each of the two stages.
constexpr std::size_t kTaps = 5;

struct Band {
    std::size_t first;
    std::size_t bins;
    std::size_t first_seen;
    std::size_t bins_seen;
    bool filtered;

    constexpr explicit Band(std::size_t index)
        : first(kEdges.at(index)),
          bins(kEdges.at(index + 1) - first),
          first_seen(index == 0 ? 0 : first - kContext),
          bins_seen(first + bins + (index + 1 == kBands ? 0 : kContext) - first_seen),
          filtered(first < kFilteredBins) {}

    constexpr std::size_t inputs() const {
        return bins_seen + (filtered ? kPhaseFeatures * bins : 0);
    }
    /// Rows of `bins`: the logit of the wind's share, the taps' real parts, their imaginary parts.
    constexpr std::size_t outputs() const { return bins * (filtered ? 1 + 2 * kTaps : 1); }
};

}  // namespace leeward::net
