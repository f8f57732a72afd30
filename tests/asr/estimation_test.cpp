#include <gtest/gtest.h>

#include "asr/projection.h"
#include "asr/tying.h"
#include "tests/every_target.h"
#include "tests/helpers.h"

namespace leeward::asr {
namespace {

const VarianceFloor kFloor = [] {
    VarianceFloor floor{};
    floor.fill(0.01);
    return floor;
}();

/// Unit Gaussians around -2, with a quarter of them around 3.
Matrix two_clusters(std::size_t frames) {
    Matrix data = test::gaussian(frames, kFeatures, 0);
    for (std::size_t t = 0; t < frames; ++t) {
        std::ranges::for_each(data[t], [&](float& x) { x += t % 4 == 0 ? 3 : -2; });
    }
    return data;
}

TEST(Mixture, ScoresAsTheDensityDoes) {
    const Matrix samples = test::gaussian(400, kFeatures, 1);
    std::array<Moments, 7> gaussians;
    for (std::size_t t = 0; t < samples.rows(); ++t) {
        gaussians[t * t % 11 % 6 + (t % 9 == 0 ? 1 : 0)].add(samples[t]);
    }
    const Matrix frames = test::gaussian(19, kFeatures, 2);
    Matrix terms(kTerms, frames.rows());
    write_terms(frames.view(), terms.view());
    test::on_every_target([&] {
        Matrix scratch(gaussians.size(), frames.rows());
        std::vector<float> scores(frames.rows());
        log_likelihoods(make_mixture(gaussians, kFloor), terms.view(), scratch.view(), scores);
        for (std::size_t t = 0; t < frames.rows(); ++t) {
            double density = 0;
            for (const Moments& g : gaussians) {
                double product = g.count() / 400;
                for (std::size_t i = 0; i < kFeatures; ++i) {
                    product *=
                        std::exp(-0.5 * std::pow(frames[t][i] - g.mean(i), 2) / g.variance(i)) /
                        std::sqrt(2 * std::numbers::pi * g.variance(i));
                }
                density += product;
            }
            EXPECT_NEAR(scores[t], std::log(density), 1e-3);
        }
    });
}

TEST(Mixture, FindsClustersAndTheLikelihoodRises) {
    const Matrix data = two_clusters(2001);
    Mixture mixture;
    fit(mixture, data.view(), 2, kFloor, 25);
    ASSERT_EQ(mixture.rows(), 2);
    for (std::size_t i = 0; i < kFeatures; ++i) {
        EXPECT_NEAR(mixture[0][i] / (-2 * mixture[0][kFeatures + i]), -2, 0.2);
        EXPECT_NEAR(mixture[1][i] / (-2 * mixture[1][kFeatures + i]), 3, 0.2);
        EXPECT_NEAR(mixture[0][kFeatures + i], -0.5, 0.1);
    }
    double last = fit(mixture, data.view(), 6, kFloor, 2);
    for (int i = 0; i < 6; ++i) {
        const double next = fit(mixture, data.view(), 6, kFloor, 1);
        EXPECT_GT(next, std::exchange(last, next));
    }
    EXPECT_EQ(mixture.rows(), 6);
}

TEST(Mixture, GrowsNoLargerThanItsFramesSupport) {
    Mixture mixture;
    fit(mixture, two_clusters(60).view(), 15, kFloor, 3);
    EXPECT_EQ(mixture.rows(), 1);
}

TEST(Tying, PartsOnlyTheContextsThatSoundDifferent) {
    // After c or d, which sound alike, the start of a changes. The pair d a is never seen.
    const std::vector<std::string> phones{"sil", "spn", "a", "b", "c", "d"};
    std::vector<Moments> moments(Place::count(phones.size()));
    Random random(0);
    for (std::size_t index = 0; index < moments.size(); ++index) {
        const Place place{static_cast<Phone>(index / 18), static_cast<std::uint8_t>(index / 6 % 3),
                          static_cast<Phone>(index % 6)};
        const bool starts_a = place.phone == 2 && place.position == 0;
        const float mean = static_cast<float>(std::min<int>(place.phone, 4)) +
                           (starts_a && place.neighbour == 4 ? 2.0F : 0);
        for (int t = 0; t < 150 && !(starts_a && place.neighbour == 5); ++t) {
            std::array<float, kFeatures> frame{};
            std::ranges::generate(frame, [&] { return mean + random.normal(); });
            moments[index].add(frame);
        }
    }
    const std::size_t untied = monophones(phones).states();
    const Hmm hmm = triphones(phones, moments, untied + 1, kFloor);
    EXPECT_EQ(hmm.states(), untied + 1);
    EXPECT_EQ(hmm.state({2, 0, 3}), hmm.state({2, 0, 0}));
    EXPECT_NE(hmm.state({2, 0, 3}), hmm.state({2, 0, 4}));
}

TEST(Projection, FindsTheClassUnderCorrelatedNoise) {
    // The class shows only in the difference of two cepstra, under a loud noise that they share.
    Matrix features = test::gaussian(24000, kFeatures, 3);
    std::vector<State> states(features.rows());
    Random random(4);
    for (std::size_t t = 0; t < states.size(); ++t) {
        states[t] = random.chance(0.5) ? 1 : 0;
        const float shared = 10 * random.normal();
        features[t][0] = 0.1F * features[t][0] + shared + static_cast<float>(states[t]);
        features[t][1] = 0.1F * features[t][1] + shared;
    }
    const Matrix projected =
        project(learn_projection([&](const auto& visit) { visit(features, states); }, 2), features);
    std::array<Moments, 2> classes;
    for (std::size_t t = 0; t < states.size(); ++t) {
        classes[states[t]].add(projected[t]);
    }
    double distance = 0;
    for (std::size_t i = 0; i < kFeatures; ++i) {
        EXPECT_NEAR(classes[0].variance(i), 1, 0.1);
        distance += std::pow(classes[0].mean(i) - classes[1].mean(i), 2);
    }
    EXPECT_NEAR(std::sqrt(distance), 1 / std::hypot(0.1, 0.1), 0.3);  // Mahalanobis's
}

}  // namespace
}  // namespace leeward::asr
