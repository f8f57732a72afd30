#include "dsp/audio_processor.h"

#include <fmt/core.h>

#include <stdexcept>

namespace leeward {

void StreamFormat::validate() const {
    if (sample_rate < kLowestRate || sample_rate > kHighestRate) {
        throw std::invalid_argument(fmt::format("the sample rate is {} Hz; it must be {} to {} Hz",
                                                sample_rate, kLowestRate, kHighestRate));
    }
    if (channels < 1 || channels > kMostChannels) {
        throw std::invalid_argument(
            fmt::format("there are {} channels; there must be 1 to {}", channels, kMostChannels));
    }
}

}  // namespace leeward
