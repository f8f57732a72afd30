#include "dsp/stft.h"

#include <gtest/gtest.h>

#include "tests/every_target.h"

namespace leeward {
namespace {

TEST(Stft, ReconstructsAtEveryRateAndLength) {
    for (const Framing framing :
         {Framing{Window::kHann, 0.032, 4, 1e6}, Framing{Window::kSine, 0.04, 2, 1e6}}) {
        for (const int rate : {8000, 11025, 16000, 44100, 192000}) {
            for (const std::size_t length : {1, 100, 5003}) {
                const Matrix audio = test::gaussian(1, length, length);
                Stft stft(framing, rate);
                const FrameSizes& sizes = stft.sizes();
                Spectrogram spectra((length + sizes.window - 1) / sizes.hop, sizes.bins);
                stft.analyse(audio[0], spectra.view(),
                             -static_cast<std::ptrdiff_t>(sizes.overlap()));
                std::vector<float> padded(spectra.rows() * sizes.hop + sizes.overlap());
                stft.synthesise(spectra.view(), padded);
                const auto again = std::span(padded).subspan(sizes.overlap());
                EXPECT_GT(test::snr_db(audio[0], again), 110) << rate << " Hz, " << length;
            }
        }
    }
}

TEST(RealFft, EqualsTheDefinitionAndInvertsWhateverSharesItsVector) {
    test::on_every_target([] {
        for (const std::size_t size : {2, 6, 20, 90, 512, 1728}) {
            const Matrix frames = test::gaussian(11, size, size);
            Spectrogram spectra(frames.rows(), size / 2 + 1);
            const auto fft = RealFft::make(size);
            fft->forward(frames.view(), spectra.view());
            for (std::size_t bin = 0; bin < spectra.columns(); bin += 1 + size / 40) {
                std::complex<double> sum = 0;
                for (std::size_t i = 0; i < size; ++i) {
                    const double turns = static_cast<double>(i * bin) / static_cast<double>(size);
                    sum += std::polar(1.0, -2 * std::numbers::pi * turns) * double{frames[9][i]};
                }
                EXPECT_LT(std::abs(sum - std::complex<double>(spectra[9][bin])), 2e-4) << size;
            }
            Spectrogram alone(1, spectra.columns());
            fft->forward(frames.view().row_range(5, 1), alone.view());
            EXPECT_TRUE(std::ranges::equal(alone[0], spectra[5]));
            Matrix again(frames.rows(), size);
            fft->inverse(spectra.view(), again.view());
            std::ranges::for_each(again.values(), [&](float& x) { x /= static_cast<float>(size); });
            EXPECT_GT(test::snr_db(frames.values(), again.values()), 110) << size;
        }
    });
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
