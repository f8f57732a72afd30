#include "asr/pieces.h"

#include <numeric>

namespace leeward::asr {

std::size_t first_piece_length(std::span<const float> samples) {
    constexpr std::size_t kEarliest = 1000;  // frames
    constexpr std::size_t kLatest = 3000;
    constexpr std::size_t kReach = 25;
    // Differences, so that rumble does not hide a pause.
    std::vector<double> energies(kLatest + kReach);
    for (std::size_t i = (kEarliest - kReach) * kFrameHop; i < energies.size() * kFrameHop; ++i) {
        const float change = samples[i] - samples[i - 1];
        energies[i / kFrameHop] += change * change;
    }
    std::pair<double, std::size_t> quietest{1e300, 0};
    for (std::size_t t = kEarliest; t < kLatest; ++t) {
        quietest =
            std::min(quietest, {std::reduce(&energies[t - kReach], &energies[t + kReach]), t});
    }
    return quietest.second * kFrameHop;
}

}  // namespace leeward::asr
