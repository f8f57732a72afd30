#include "dsp/stft.h"

#include <gtest/gtest.h>

#include "tests/helpers.h"

namespace leeward {
namespace {

TEST(Stft, ReconstructsAtEveryRateAndLength) {
    for (const Framing framing :
         {Framing{Window::kHann, 0.032, 4, 1e6}, Framing{Window::kSine, 0.04, 2, 1e6}}) {
        for (const int rate : {8000, 11025, 16000, 44100, 192000}) {
            for (const std::size_t length : {1, 100, 5003}) {
                const Matrix audio = test::gaussian(1, length, length);
                Stft stft(framing, rate);
                std::vector<float> again(length);
                stft.synthesise_whole(stft.analyse_whole(audio[0]).view(), again);
                EXPECT_GT(test::snr_db(audio[0], again), 110) << rate << " Hz, " << length;
            }
        }
    }
}

TEST(Stft, EqualsTheDefinitionWithThePapersFraming) {
    const Matrix audio = test::gaussian(1, 512 + 128, 1);
    Stft stft({}, 16000);
    ASSERT_EQ(stft.sizes().bins, 257);
    Spectrogram spectra(2, 257);
    stft.analyse(audio[0], spectra.view());
    for (std::size_t bin = 0; bin < 257; ++bin) {
        std::complex<double> sum = 0;
        for (std::size_t i = 0; i < 512; ++i) {
            const double angle = 2 * std::numbers::pi * static_cast<double>(i) / 512;
            sum += audio[0][128 + i] * (0.5 - 0.5 * std::cos(angle)) *
                   std::polar(1.0, -angle * static_cast<double>(bin));
        }
        EXPECT_LT(std::abs(sum - std::complex<double>(spectra[1][bin])), 1e-4);
    }
}

}  // namespace
}  // namespace leeward
