#include "dsp/full_scale.h"

#include <gtest/gtest.h>

#include <vector>

namespace leeward {
namespace {

TEST(FullScale, UnchangedSamplesStayExact) {
    const std::vector<float> input{-1, 32767.0F / 32768, 0.9375F, 0, -1.0F / 32768};
    std::vector<float> output = input;
    fit_to_integers(input, output, 16);
    EXPECT_EQ(output, input);
}

TEST(FullScale, OvershootsKeepTheirOrderBelowFullScale) {
    const std::vector<float> input(5, 0.5F);
    std::vector<float> output{0.95F, 1, 1.2F, 2, 4};
    fit_to_integers(input, output, 16);
    for (std::size_t i = 1; i < output.size(); ++i) {
        EXPECT_GT(output[i], output[i - 1]);
    }
    EXPECT_LT(output.back(), 32767.0F / 32768);
}

TEST(FullScale, RoundsToTheNearestStep) {
    const std::vector<float> input(2);
    std::vector<float> output{1.4F / 128, -1.6F / 128};
    fit_to_integers(input, output, 8);
    EXPECT_EQ(output, (std::vector{1.0F / 128, -2.0F / 128}));
}

}  // namespace
}  // namespace leeward
