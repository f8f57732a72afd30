#include "noise/wind_synthesiser.h"

#include <gtest/gtest.h>

#include "tests/helpers.h"

namespace leeward {
namespace {

TEST(WindSynthesiser, DependsOnTheSeedAlone) {
    std::vector<float> whole(5000);
    WindSynthesiser(44100, 7).render(whole);
    std::vector<float> parts(5000);
    WindSynthesiser again(44100, 7);
    again.render(std::span(parts).first(123));
    again.render(std::span(parts).subspan(123));
    EXPECT_EQ(parts, whole);
    WindSynthesiser(44100, 8).render(parts);
    EXPECT_LT(test::snr_db(whole, parts), 1);
}

TEST(WindSynthesiser, IsStableAtTheExtremeRates) {
    for (const int rate : {8000, 192000}) {
        for (std::uint64_t seed = 0; seed < 30; ++seed) {
            Matrix wind(1, static_cast<std::size_t>(rate / 2));
            WindSynthesiser(rate, seed).render(wind[0]);
            const double rms = std::sqrt(energy(wind[0]) / static_cast<double>(wind.columns()));
            EXPECT_TRUE(rms > 1e-5 && rms < 1) << rate << " Hz, seed " << seed << ": " << rms;
        }
    }
}

}  // namespace
}  // namespace leeward
