#include "asr/features.h"

#include <gtest/gtest.h>

#include <complex>

#include "asr/masking.h"
#include "asr/pieces.h"
#include "jobs/cleaners.h"
#include "tests/every_target.h"
#include "tests/helpers.h"

namespace leeward::asr {
namespace {

Matrix features_of(std::span<const float> samples) {
    return cepstral_features(mel_powers(samples).view());
}

TEST(Filterbank, EqualsTheDefinition) {
    const Matrix audio = test::gaussian(1, 19 * kFrameHop + 7, 0);
    const auto emphasised = [&](std::size_t i) {
        return i >= 1 && i < audio.columns() ? audio[0][i] - 0.97 * audio[0][i - 1] : 0;
    };
    const auto mel = [](double hz) { return 1127 * std::log(1 + hz / 700); };
    for (const std::size_t t : {0, 15, 16, 18}) {
        std::array<double, kMelBands> expected{};
        for (int bin = 0; bin <= 256; ++bin) {
            std::complex<double> sum = 0;
            for (int n = 0; n < 400; ++n) {
                sum += emphasised(t * 160 + n - 120) *
                       (0.54 - 0.46 * std::cos(2 * std::numbers::pi * n / 399)) *
                       std::polar(1.0, -2 * std::numbers::pi * n * bin / 512);
            }
            for (int band = 0; band < 26; ++band) {
                expected[band] +=
                    std::norm(sum) *
                    std::max(0.0, 1 - std::abs(27 * mel(bin * 31.25) / mel(8000) - band - 1));
            }
        }
        test::on_every_target([&] {
            const Matrix powers = mel_powers(audio[0]);
            ASSERT_EQ(powers.columns(), 19);
            for (std::size_t band = 0; band < kMelBands; ++band) {
                EXPECT_NEAR(powers[band][t] / expected[band], 1, 1e-3);
            }
        });
    }
}

// The fixture is frames 5 to 16 of this signal less its first 40 samples, from Kaldi 5.5:
//   compute-mfcc-feats --use-energy=false --num-mel-bins=26 --dither=0 --low-freq=0
//       --window-type=hamming --remove-dc-offset=false --cepstral-lifter=0 | add-deltas
// Kaldi pre-emphasises each frame apart, which changes its first sample.
TEST(Features, AgreeWithKaldi) {
    std::vector<float> audio;
    for (int n = 0; n < 4000; ++n) {
        double sum = (n * n % 997 - 498) * (n / 2000.0);
        for (int h = 1; h < 30; ++h) {
            sum += 3000.0 / h * std::sin(h * (0.07 * n + 4e-6 * n * n));
        }
        audio.push_back(static_cast<float>(std::round(sum)));
    }
    const Matrix features = features_of(audio);
    std::istringstream numbers(test::fixture("kaldi_features.txt"));
    Matrix theirs(12, kFeatures);
    for (float& value : theirs.values()) {
        ASSERT_TRUE(numbers >> value);
    }
    for (std::size_t t = 0; t < theirs.rows(); ++t) {
        for (std::size_t i = 0; i < kFeatures; ++i) {
            const float removed_mean = i < kCepstra ? theirs[0][i] - features[6][i] : 0;
            EXPECT_NEAR(features[t + 6][i] + removed_mean, theirs[t][i], 0.25) << t << ' ' << i;
        }
    }
}

TEST(Features, DoNotDependOnTheLevel) {
    Matrix audio = test::with_wind(test::voice(kSampleRate, 1), kSampleRate);
    const Matrix loud = features_of(audio[0]);
    std::ranges::for_each(audio[0], [](float& x) { x /= 4096; });
    EXPECT_GT(test::snr_db(loud.values(), features_of(audio[0]).values()), 80);
    EXPECT_TRUE(std::isfinite(energy(features_of(std::vector<float>(1600)).view())));
}

TEST(Masking, FollowsTheSpeechAndNotTheNoise) {
    const Matrix voice = test::voice(kSampleRate, 4);
    const double clean = speech_power(mel_powers(voice[0]).view());
    Matrix noisy = test::gaussian(1, voice.columns(), 1);
    for (std::size_t i = 0; i < voice.columns(); ++i) {
        noisy[0][i] =
            voice[0][i] + 0.01F * noisy[0][i] + 0.2F * std::sin(0.02F * static_cast<float>(i));
    }
    EXPECT_GT(db_from_power(energy(noisy[0]) / energy(voice[0])), 10);
    EXPECT_NEAR(db_from_power(speech_power(mel_powers(noisy[0]).view()) / clean), 0, 1);
}

// Equations 7 and 8: the same mask on both sides brings noisy features nearer the clean ones.
TEST(Masking, NarrowsTheGapThatNoiseOpens) {
    const Matrix voice = test::voice(kSampleRate, 3);
    Matrix noisy = test::gaussian(1, voice.columns(), 1);
    std::ranges::transform(voice[0], noisy[0], noisy[0].begin(),
                           [](float x, float n) { return x + 0.001F * n; });
    const auto agreement = [&](const Treatment& treatment) {
        const auto heard = [&](const Matrix& audio) {
            return treated_features(treatment, jobs::remove_wind, audio[0],
                                    mel_powers(audio[0]).view(), 0, 1)[0];
        };
        return test::snr_db(heard(voice).values(), heard(noisy).values());
    };
    const Matrix hiss = test::gaussian(1, 8000, 2);
    EXPECT_GT(agreement({.mask = make_mask(hiss[0], 20)}), agreement({}) + 5);
    EXPECT_GT(agreement({.mask = make_mask(hiss[0], 10)}),
              agreement({.mask = make_mask(hiss[0], 20)}) + 3);
}

TEST(Pieces, EndInAPause) {
    Matrix audio = test::gaussian(1, kLongestPiece + 1, 0);
    std::fill_n(&audio[0][std::size_t{17} * kSampleRate], kSampleRate / 2, 0.0F);
    EXPECT_NEAR(static_cast<double>(first_piece_length(audio[0])) / kSampleRate, 17.25, 0.02);
}

}  // namespace
}  // namespace leeward::asr
