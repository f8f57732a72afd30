#include "asr/adaptation.h"

#include <gtest/gtest.h>

#include "asr/model.h"
#include "asr/tying.h"
#include "dsp/levels.h"
#include "noise/impact_synthesiser.h"
#include "tests/helpers.h"

namespace leeward::asr {
namespace {

/// Frames that are drawn from known states, each of which is two Gaussians.
struct Speech {
    explicit Speech(std::size_t frames) : features(test::gaussian(frames, kFeatures, 1)) {
        std::vector<std::string> phones(32);
        std::ranges::generate(phones, [n = 0]() mutable { return std::to_string(n++); });
        hmm = monophones(phones);
        const Matrix centres = test::gaussian(2 * hmm.states(), kFeatures, 2);
        std::vector<std::array<Moments, 2>> moments(hmm.states());
        for (std::size_t t = 0; t < frames; ++t) {
            const Place& place = places.emplace_back(
                Place{static_cast<Phone>(2 + t / 9 % 30), static_cast<std::uint8_t>(t / 3 % 3)});
            const std::size_t state = hmm.state(place);
            for (std::size_t i = 0; i < kFeatures; ++i) {
                features[t][i] += 2 * centres[2 * state + t % 2][i];
            }
        }
        VarianceFloor floor{};
        for (std::size_t g = 0; g < centres.rows(); ++g) {
            auto& sums = moments[g / 2][g % 2].sums;
            sums.back() = 1;
            for (std::size_t i = 0; i < kFeatures; ++i) {
                sums[i] = 2 * centres[g][i];
                sums[kFeatures + i] = 1 + sums[i] * sums[i];
            }
        }
        for (const auto& pair : moments) {
            mixtures.push_back(make_mixture(pair, floor));
        }
    }

    Transform learned_from(const Matrix& heard) const {
        Adaptation adaptation;
        adaptation.add(hmm, heard, places);
        return adaptation.learn(mixtures, 2);
    }

    Hmm hmm;
    std::vector<Mixture> mixtures;
    std::vector<Place> places;
    Matrix features;
};

/// Lower triangular, so that its determinant is `diagonal` to the power of kFeatures.
Transform distortion(float diagonal) {
    Transform transform = test::gaussian(kFeatures + 1, kFeatures, 3);
    for (std::size_t i = 0; i < kFeatures; ++i) {
        for (std::size_t j = 0; j < kFeatures; ++j) {
            transform[i][j] = j < i ? 0.06F * transform[i][j] : 0;
        }
        transform[i][i] = diagonal;
    }
    return transform;
}

TEST(Adaptation, UndoesAnAffineDistortion) {
    const Speech speech(20000);
    const Matrix heard = transformed(distortion(0.8F), speech.features);
    const Transform learned = speech.learned_from(heard);
    EXPECT_LT(test::snr_db(speech.features.values(), heard.values()), 8);
    EXPECT_GT(test::snr_db(speech.features.values(), transformed(learned, heard).values()), 25);
    EXPECT_NEAR(log_determinant(distortion(0.8F)), kFeatures * std::log(0.8), 1e-4);
    EXPECT_NEAR(log_determinant(learned), -log_determinant(distortion(0.8F)), 0.4);
}

TEST(Adaptation, StaysNearTheIdentityOnLittleSpeech) {
    const Speech speech(30);  // fewer frames than a row has entries
    const Matrix others = Speech(2000).features;
    const Matrix adapted = transformed(speech.learned_from(speech.features), others);
    EXPECT_GT(test::snr_db(others.values(), adapted.values()), 15);
    EXPECT_EQ(Adaptation().learn(speech.mixtures, 1).rows(), 0);
}

TEST(SavedModel, ScoresAlikeWithItsGaussiansRounded) {
    Model model = parse_model(test::fixture("version-1.model"));
    EXPECT_FALSE(model.adapts);
    const std::string whole = serialise(model);
    EXPECT_EQ(parse_model(whole).members[0].mixtures.by_state(),
              model.members[0].mixtures.by_state());

    model.adapts = true;
    model.members[0].adapted = model.members[1].mixtures;
    const Model rounded = parse_model(serialise(model));
    EXPECT_EQ(rounded.members[0].adapted.by_state(), rounded.members[1].mixtures.by_state());
    EXPECT_EQ(serialise(rounded), serialise(parse_model(serialise(rounded))));
    for (std::size_t state = 0; state < model.hmm.states(); ++state) {
        const Mixture& exact = model.members[0].mixtures.by_state()[state];
        Matrix centre(1, kFeatures);
        for (std::size_t i = 0; i < kFeatures; ++i) {
            centre[0][i] = exact[0][i] / (-2 * exact[0][kFeatures + i]);
        }
        Matrix terms(kTerms, 1);
        write_terms(centre.view(), terms.view());
        Matrix scratch(kMostGaussians, 1);
        std::array<float, 2> scores{};
        log_likelihoods(exact, terms.view(), scratch.view(), {scores.data(), 1});
        log_likelihoods(rounded.members[0].mixtures.by_state()[state], terms.view(), scratch.view(),
                        {&scores[1], 1});
        EXPECT_NEAR(scores[0], scores[1], 0.05);
    }
}

TEST(Impacts, ComeInBlowsAndIgnoreTheBlockSize) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        std::vector<float> whole(std::size_t{10} * kSampleRate);
        std::vector<float> in_frames(whole.size());
        ImpactSynthesiser(kSampleRate, seed).render(whole);
        ImpactSynthesiser source(kSampleRate, seed);
        std::vector<double> energies;
        for (std::size_t first = 0; first < whole.size(); first += kFrameHop) {
            const std::span<float> frame = std::span(in_frames).subspan(first, kFrameHop);
            source.render(frame);
            energies.push_back(energy(frame));
        }
        EXPECT_EQ(whole, in_frames);
        std::ranges::sort(energies);
        EXPECT_GT(energies[990], 100 * energies[100]);
    }
}

}  // namespace
}  // namespace leeward::asr
