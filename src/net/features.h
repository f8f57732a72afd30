#pragma once

#include <array>
#include <complex>
#include <span>

#include "net/shape.h"

namespace leeward::net {

/// Every band's inputs, one band after another.
constexpr std::size_t kFeatures =
    kBins + 2 * kContext * (kBands - 1) + kPhaseFeatures * kFilteredBins;

/// Turns a stream of frames into the network's inputs. They do not depend on the stream's level.
class FeatureStream {
public:
    /// `frame` has kBins, and `features` has kFeatures.
    void next(std::span<const std::complex<float>> frame, std::span<float> features) noexcept;

private:
    float level_ = 0;  ///< A decaying peak of the mean of |X|^(1/2).
    std::array<std::complex<float>, kFilteredBins + 1> last_phases_{};
};

}  // namespace leeward::net
