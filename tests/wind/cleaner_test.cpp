#include "wind/cleaner.h"

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "tests/every_target.h"
#include "wind/controls.h"
#include "wind/methods.h"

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
        tbb::task_arena(1).execute([&] { return clean(method(), audio.view(), kRate); });
    std::vector<float> got;
    const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 3);
    tbb::task_arena(3).execute([&] {
        const auto cleaner = make_cleaner(method(), {kRate, 1}, 1, [&](const Stretch& stretch) {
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

TEST_P(EveryMethod, IgnoresTheInstructionSet) {
    test::expect_every_target_agrees([&] { return clean(method(), windy(0.4).view(), kRate); }, 55);
}

TEST_P(EveryMethod, IgnoresTheLevel) {
    const Matrix loud = windy(3);
    Matrix quiet = loud;
    std::ranges::transform(loud[0], quiet[0].begin(), [](float x) { return x / 1000; });
    Matrix result = clean(method(), quiet.view(), kRate);
    std::ranges::transform(result[0], result[0].begin(), [](float x) { return x * 1000; });
    EXPECT_GT(test::snr_db(clean(method(), loud.view(), kRate)[0], result[0]), 55);
}

TEST_P(EveryMethod, KeepsLengthAndStaysFiniteOnOddInput) {
    for (const std::size_t length : {0, 1, 100, 641}) {
        const Matrix audio = test::gaussian(2, length, 0);
        std::size_t count = 0;
        const auto cleaner = make_cleaner(method(), {kRate, 2}, 1, [&](const Stretch& stretch) {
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
    const Matrix result = clean(method(), odd.view(), kRate);
    EXPECT_EQ(energy(result[0]), 0);
    EXPECT_LT(energy(result[1]), 2 * energy(odd[1]));
    EXPECT_LT(energy(result[2]), energy(odd[2]));
}

TEST_P(EveryMethod, RespectsTheLimit) {
    const Matrix wind = test::with_wind(Matrix(1, 3 * std::size_t{kRate}), kRate);
    const auto change_db = [&](float limit_db) {
        return db_from_power(
            energy(clean(method(), wind.view(), kRate, removal_depth(1, limit_db))[0]) /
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
        void estimate(ConstSpectra noisy, Spectra wind) override {
            const float share = blocks++ % 2 == 0 ? 0 : 1;
            for (std::size_t t = 0; t < noisy.rows; ++t) {
                std::ranges::transform(noisy[t], wind[t].begin(),
                                       [&](auto x) { return share * x; });
            }
        }
        static inline std::atomic<int> blocks = 0;
    };

    Framing framing() const override { return {}; }
    std::optional<Blocking> blocking() const override { return Blocking{1, 0.1, 0.2, 0.1}; }
    std::unique_ptr<Estimator> make_estimator(const FrameSizes& /*sizes*/) const override {
        return std::make_unique<Share>();
    }
};

TEST(Cleaner, FadesBetweenBlocks) {
    Matrix ones(1, 5 * std::size_t{kRate});
    std::ranges::fill(ones[0], 1.0F);
    const Matrix result = clean(std::make_shared<Uneven>(), ones.view(), kRate);
    const auto [lowest, highest] = std::ranges::minmax(result[0]);
    EXPECT_NEAR(highest - lowest, 1, 1e-4);
    for (std::size_t i = 1; i < result.columns(); ++i) {
        ASSERT_LT(std::abs(result[0][i] - result[0][i - 1]), 1e-3) << i;
    }
}

}  // namespace
}  // namespace leeward
