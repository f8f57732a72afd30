#include "offline/cleaner.h"

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "tests/every_target.h"
#include "wind/methods/choice.h"

namespace leeward {
namespace {

constexpr int kRate = 16000;

class EveryMethod : public testing::TestWithParam<std::string> {
protected:
    static std::shared_ptr<const Method> method() {
        MethodOptions options{.name = GetParam()};
        if (GetParam() == "live") {
            options = {.live = true};
        } else if (GetParam() == "paper") {
            options.separation.iterations = 40;
        }
        return make_method(options);
    }

    static Matrix windy(double seconds) {
        return test::with_wind(test::voice(kRate, seconds), kRate);
    }
};

TEST_P(EveryMethod, IgnoresThreadsAndHowTheAudioIsPushed) {
    const Matrix audio = windy(37);
    const Matrix wanted =
        tbb::task_arena(1).execute([&] { return clean({method()}, audio.view(), kRate); });
    std::vector<float> got;
    const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 3);
    tbb::task_arena(3).execute([&] {
        const auto cleaner = make_cleaner({method()}, {kRate, 1}, [&](const Stretch& stretch) {
            const ConstMatrixView input = stretch.input;
            const MatrixView cleaned = stretch.output;
            EXPECT_TRUE(std::ranges::equal(input[0], audio[0].subspan(got.size(), input.columns)));
            got.insert(got.end(), cleaned[0].begin(), cleaned[0].end());
        });
        Random random(0);
        for (std::size_t first = 0, count = 0; first < audio.columns(); first += count) {
            count = std::min(random.below(9000), audio.columns() - first);
            cleaner->push(audio.view().column_range(first, count));
        }
        cleaner->finish();
    });
    EXPECT_TRUE(std::ranges::equal(got, wanted[0]));
}

/// The least change to the network's input draws its 8-bit rounding errors anew.
double agreement_db(const Method& method) { return method.judges() ? 40 : 55; }

TEST_P(EveryMethod, IgnoresTheInstructionSet) {
    test::expect_every_target_agrees([&] { return clean({method()}, windy(0.4).view(), kRate); },
                                     agreement_db(*method()));
}

TEST_P(EveryMethod, IgnoresTheLevel) {
    const Matrix loud = windy(3);
    Matrix quiet = loud;
    std::ranges::transform(loud[0], quiet[0].begin(), [](float x) { return x / 1000; });
    Matrix result = clean({method()}, quiet.view(), kRate);
    std::ranges::transform(result[0], result[0].begin(), [](float x) { return x * 1000; });
    EXPECT_GT(test::snr_db(clean({method()}, loud.view(), kRate)[0], result[0]),
              agreement_db(*method()));
}

TEST_P(EveryMethod, KeepsLengthAndStaysFiniteOnOddInput) {
    for (const std::size_t length : {0, 1, 100, 641}) {
        const Matrix audio = test::gaussian(2, length, 0);
        std::size_t count = 0;
        const auto cleaner = make_cleaner({method()}, {kRate, 2}, [&](const Stretch& stretch) {
            const MatrixView cleaned = stretch.output;
            count += cleaned.columns;
            EXPECT_TRUE(std::isfinite(energy(cleaned)));
        });
        cleaner->push(audio.view());
        cleaner->finish();
        EXPECT_EQ(count, length);
    }
    // Silence, a constant, and silence before sound.
    Matrix odd(3, 2 * std::size_t{kRate});
    std::ranges::fill(odd[1], 0.5F);
    std::ranges::copy(windy(1)[0], odd[2].begin() + kRate);
    const Matrix result = clean({method()}, odd.view(), kRate);
    EXPECT_EQ(energy(result[0]), 0);
    EXPECT_LT(energy(result[1]), 2 * energy(odd[1]));
    EXPECT_LT(energy(result[2]), energy(odd[2]));
}

TEST_P(EveryMethod, IgnoresAnOffsetAndKeepsIt) {
    const Matrix plain = windy(6);
    // A causal method hears the offset for three frames, and forgets so loud a start only slowly.
    const float offset = method()->blocking() ? 1 : 0.05F;
    Matrix shifted = plain;
    std::ranges::for_each(shifted[0], [=](float& x) { x += offset; });
    Matrix result = clean({method()}, shifted.view(), kRate);
    std::ranges::for_each(result[0], [=](float& x) { x -= offset; });
    const std::size_t settled = method()->blocking() ? plain.columns() : plain.columns() / 3;
    EXPECT_GT(test::snr_db(clean({method()}, plain.view(), kRate)[0].last(settled),
                           result[0].last(settled)),
              method()->blocking() ? 25 : 15);
}

TEST_P(EveryMethod, ChangesOnlyTheTimesThatAreMarked) {
    const Matrix audio = windy(3);
    const Matrix result =
        clean({method(), {}, Marks({{{0.5, 2.5}}}, {{1.2, 1.5}})}, audio.view(), kRate);
    const auto is_kept = [&](double start, double end) {
        const auto part = [&](const Matrix& all) {
            return all[0].subspan(std::lround(start * kRate), std::lround((end - start) * kRate));
        };
        return std::ranges::equal(part(audio), part(result));
    };
    EXPECT_TRUE(is_kept(0, 0.5) && is_kept(1.2, 1.5) && is_kept(2.5, 3));
    EXPECT_FALSE(is_kept(0.5, 0.55) || is_kept(1.15, 1.2) || is_kept(1.5, 1.55) ||
                 is_kept(2.45, 2.5));
}

TEST_P(EveryMethod, RespectsTheLimit) {
    const Matrix wind = test::with_wind(Matrix(1, 3 * std::size_t{kRate}), kRate);
    const auto change_db = [&](float limit_db) {
        return db_from_power(
            energy(clean({method(), {.limit_db = limit_db}}, wind.view(), kRate)[0]) /
            energy(wind[0]));
    };
    EXPECT_EQ(change_db(0), 0);
    EXPECT_GE(change_db(3), -3.001);
    EXPECT_LT(change_db(100), -4);
}

INSTANTIATE_TEST_SUITE_P(, EveryMethod,
                         testing::Values("net", "live", "nnsc", "paper", "subtract", "wiener"),
                         [](const auto& named) { return named.param; });

/// Calls a different share of each block wind, so that any seam shows as a step.
class Uneven final : public Method {
    struct Share final : Estimator {
        void estimate(const Estimate& estimate) override {
            const float share = blocks++ % 2 == 0 ? 0 : 1;
            for (std::size_t t = 0; t < estimate.noisy.rows; ++t) {
                std::ranges::transform(estimate.noisy[t], estimate.wind[t].begin(),
                                       [&](auto x) { return share * x; });
            }
        }
        static inline std::atomic<int> blocks = 0;
    };

    Framing framing() const override { return {}; }
    std::optional<Blocking> blocking() const override { return Blocking{1, 0.1, 0.2, 0.1}; }
    std::unique_ptr<Estimator> make_estimator(const FrameSizes& /*sizes*/,
                                              std::size_t /*channels*/) const override {
        return std::make_unique<Share>();
    }
};

TEST(Cleaner, FadesBetweenBlocks) {
    // A slow square wave is flat nearly everywhere, and has no offset.
    constexpr std::size_t kHalfPeriod = 3 * std::size_t{kRate} / 4;
    Matrix square(1, 8 * kHalfPeriod);
    for (std::size_t i = 0; i < square.columns(); ++i) {
        square[0][i] = i / kHalfPeriod % 2 == 0 ? 1 : -1;
    }
    Matrix kept = clean({std::make_shared<Uneven>()}, square.view(), kRate);
    std::ranges::transform(kept[0], square[0], kept[0].begin(), std::divides());
    const auto [lowest, highest] = std::ranges::minmax(kept[0]);
    EXPECT_NEAR(highest - lowest, 1, 1e-4);
    for (std::size_t i = 1; i < kept.columns(); ++i) {
        ASSERT_LT(std::abs(kept[0][i] - kept[0][i - 1]), 1e-3) << i;
    }
}

}  // namespace
}  // namespace leeward
