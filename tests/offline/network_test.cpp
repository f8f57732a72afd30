// What the network's method promises: the gate, channels together, and no holes.

#include "wind/methods/network.h"

#include <gtest/gtest.h>

#include "dsp/kernels.h"
#include "offline/cleaner.h"
#include "tests/helpers.h"

namespace leeward {
namespace {

constexpr int kNetRate = 16000;

class FilesAndLive : public testing::TestWithParam<bool> {
protected:
    static Matrix cleaned(const Matrix& audio, int rate = kNetRate) {
        return clean({make_network_method(GetParam())}, audio.view(), rate);
    }
};

Matrix stacked_channels(const std::vector<Matrix>& channels) {
    Matrix all(channels.size(), channels[0].columns());
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        std::ranges::copy(channels[channel][0], all[channel].begin());
    }
    return all;
}

Matrix times(Matrix audio, float gain) {
    std::ranges::for_each(audio.values(), [=](float& x) { x *= gain; });
    return audio;
}

Matrix tone(double hz, int rate, std::size_t samples) {
    Matrix audio(1, samples);
    for (std::size_t i = 0; i < samples; ++i) {
        audio[0][i] =
            static_cast<float>(std::sin(2 * std::numbers::pi * hz * static_cast<double>(i) / rate));
    }
    return audio;
}

/// The mean power in each 500 Hz, in decibels.
std::vector<double> spectrum_db(std::span<const float> samples, int rate) {
    Stft stft({Window::kHann, 0.04, 2, 1e6}, rate);
    Spectrogram spectra(samples.size() / stft.sizes().hop - 1, stft.sizes().bins);
    stft.analyse(samples, spectra.view());
    std::vector<double> bands(spectra.columns() / 20);
    for (std::size_t band = 0; band < bands.size(); ++band) {
        for (std::size_t t = 0; t < spectra.rows(); ++t) {
            bands[band] += kernels::energy(spectra[t].subspan(20 * band, 20));
        }
        bands[band] = db_from_power(bands[band]);
    }
    return bands;
}

TEST_P(FilesAndLive, ChangeNothingAwayFromAGustAndSaySo) {
    // The gust lies across the seam of two blocks.
    Matrix audio = test::voice(kNetRate, 24);
    const Matrix gust = test::with_wind(Matrix(1, 4 * std::size_t{kNetRate}), kNetRate);
    const auto windy = audio[0].subspan(14 * std::size_t{kNetRate}, gust.columns());
    std::ranges::transform(windy, gust[0], windy.begin(), std::plus());

    WindMeter meter(kNetRate);
    const auto cleaner =
        make_cleaner({make_network_method(GetParam())}, {kNetRate, 1}, [&](const Stretch& stretch) {
            meter.push(stretch);
            EXPECT_EQ(stretch.unchanged, std::ranges::equal(stretch.input[0], stretch.output[0]));
            EXPECT_EQ(stretch.unchanged, !stretch.windy);
        });
    cleaner->push(audio.view());
    cleaner->finish();
    const std::vector<Detection::Gust> gusts = meter.result().gusts;
    ASSERT_EQ(gusts.size(), 1);
    EXPECT_NEAR(gusts[0].time.start, 13.8, 0.7);
    EXPECT_NEAR(gusts[0].time.end, 18.7, 0.8);
}

/// Calm air is left to the scout, and the stages start only when it raises its alarm.
TEST(Files, LoseLittleByStartingLateOnAGust) {
    const Matrix voice = test::voice(kNetRate, 14);
    Matrix audio = voice;
    const std::size_t first = 9 * std::size_t{kNetRate};
    const Matrix gust = test::with_wind(Matrix(1, 3 * std::size_t{kNetRate}), kNetRate);
    const auto in_gust = [&](auto&& all) { return all[0].subspan(first, gust.columns()); };
    std::ranges::transform(in_gust(audio), gust[0], in_gust(audio).begin(), std::plus());
    const auto snr_at = [&](float sensitivity) {
        const Cleaning cleaning{make_network_method(false), {.sensitivity = sensitivity}};
        return test::snr_db(in_gust(voice), in_gust(clean(cleaning, audio.view(), kNetRate)));
    };
    EXPECT_GT(snr_at(1), test::snr_db(in_gust(voice), in_gust(audio)) + 6);
    EXPECT_GT(snr_at(0.5F), snr_at(1) - 0.5);
}

TEST_P(FilesAndLive, KeepALoneLowTone) {
    const Matrix hum = times(tone(41, kNetRate, 4 * std::size_t{kNetRate}), 0.3F);
    EXPECT_GT(test::snr_db(hum[0], cleaned(hum)[0]),
              GetParam() ? 20 : 40);  // live, its onset is in doubt
}

TEST_P(FilesAndLive, ObeyBothEndsOfTheSensitivity) {
    const Matrix voice = test::voice(kNetRate, 1);
    const Matrix windy = test::with_wind(voice, kNetRate);
    const auto method = make_network_method(GetParam());
    EXPECT_TRUE(clean({method, {.sensitivity = 0}}, windy.view(), kNetRate) == windy);
    EXPECT_FALSE(clean({method, {.sensitivity = 1}}, voice.view(), kNetRate) == voice);
}

TEST_P(FilesAndLive, CleanTwoCopiesOfAChannelAsOne) {
    const Matrix mono = test::with_wind(test::voice(kNetRate, 3), kNetRate);
    const Matrix both = cleaned(stacked_channels({mono, mono}));
    EXPECT_GT(test::snr_db(cleaned(mono)[0], both[0]), 60);
    EXPECT_GT(test::snr_db(both[0], both[1]), 60);
}

TEST_P(FilesAndLive, KeepTheDirectionOfASourceInAnAmbisonicField) {
    constexpr double kDegrees = 180 / std::numbers::pi;
    const Matrix voice = test::voice(kNetRate, 6);
    std::vector<Matrix> field;  // W, Y, Z and X, at 27 degrees
    for (const double gain : {1.0, std::sin(27 / kDegrees), 0.0, std::cos(27 / kDegrees)}) {
        // One microphone's wind, at another time in each channel.
        Matrix wind = test::with_wind(Matrix(1, voice.columns()), kNetRate);
        std::rotate(wind[0].begin(), wind[0].begin() + std::ssize(field) * kNetRate * 3 / 2,
                    wind[0].end());
        std::ranges::transform(wind[0], voice[0], wind[0].begin(), [&](float w, float v) {
            return 3 * w + static_cast<float>(gain) * v;
        });
        field.push_back(wind);
    }
    const auto error = [&](Layout layout, Channels channels) {
        double sideways = 0;  // the intensity
        double forwards = 0;
        const auto measure = [&](const Stretch& stretch) {
            sideways += dot(stretch.output[0], stretch.output[1]);
            forwards += dot(stretch.output[0], stretch.output[3]);
        };
        const auto cleaner =
            make_cleaner({.method = make_network_method(GetParam()), .channels = channels},
                         {kNetRate, 4, layout}, measure);
        cleaner->push(stacked_channels(field).view());
        cleaner->finish();
        return std::abs(kDegrees * std::atan2(sideways, forwards) - 27);
    };
    EXPECT_LT(error(Layout::kAmbisonic, Channels::kByTheFile), 1.5);
    EXPECT_LT(error(Layout::kUnknown, Channels::kByTheFile),
              error(Layout::kUnknown, Channels::kApart));
}

TEST_P(FilesAndLive, FollowWindPast8kHzDownToTheHissAndSpareACricket) {
    constexpr int kFullRate = 48000;
    Matrix audio = test::with_wind(Matrix(1, 4 * std::size_t{kFullRate}), kFullRate, 2);
    const Matrix hiss = times(test::gaussian(1, audio.columns(), 0), 2e-5F);
    const Matrix cricket = times(tone(12250, kFullRate, audio.columns()), 2e-3F);
    for (std::size_t i = 0; i < audio.columns(); ++i) {
        audio[0][i] += hiss[0][i] + cricket[0][i];
    }
    const std::vector<double> before = spectrum_db(audio[0], kFullRate);
    const std::vector<double> after = spectrum_db(cleaned(audio, kFullRate)[0], kFullRate);
    const double floor = spectrum_db(hiss[0], kFullRate)[10];
    ASSERT_GT(before[17], floor + 10) << "the wind should reach past 8 kHz";
    EXPECT_LT(after[17], before[17] - 5);
    EXPECT_NEAR(after[15], after[16], 4);
    EXPECT_NEAR(after[24], before[24], 0.5);
    EXPECT_GT(*std::min_element(after.begin(), after.begin() + 40), floor - 6);
}

INSTANTIATE_TEST_SUITE_P(, FilesAndLive, testing::Bool(),
                         [](const auto& live) { return live.param ? "live" : "files"; });

}  // namespace
}  // namespace leeward
