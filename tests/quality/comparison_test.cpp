#include "quality/comparison.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

namespace leeward {
namespace {

TEST(Comparison, GivesTheWorkedValues) {
    // Half the clean signal, with an orthogonal error; then an exact segment; then silence.
    const std::array<float, 6> clean{4, 0, 0, 0.001F, 0, 0};
    const std::array<float, 6> processed{2, 1, 0, 0.001F, 0, 0};
    Comparison comparison;
    for (std::size_t first = 0; first < 6; first += 2) {
        comparison.add_segment({&clean.at(first), 1, 2, 2}, {&processed.at(first), 1, 2, 2});
    }
    const Scores scores = comparison.scores();
    EXPECT_NEAR(scores.snr, 10 * std::log10(16.0 / 5), 1e-4);
    EXPECT_NEAR(scores.si_sdr, 10 * std::log10(4.0), 1e-4);
    EXPECT_NEAR(scores.segmental_snr, (10 * std::log10(16.0 / 5) + 35) / 2, 1e-4);
}

}  // namespace
}  // namespace leeward
