#include "nnsc/dictionary.h"

#include <gtest/gtest.h>

#include "nnsc/learner.h"
#include "tests/helpers.h"

namespace leeward::nnsc {
namespace {

TEST(Dictionary, Version1OpensWhole) {
    const std::string text = test::fixture("version-1.dictionary");
    const Dictionary dictionary = parse_dictionary(text);
    EXPECT_EQ(dictionary.paper.atoms.rows(), 257);
    EXPECT_EQ(dictionary.paper.atoms.columns(), 2);
    EXPECT_EQ(dictionary.paper.gamma, 0.7F);
    EXPECT_EQ(dictionary.tuned.framing.window_seconds, 0.064);
    EXPECT_EQ(serialise(dictionary), text);
}

TEST(Dictionary, DamagedAndNewerFilesAreRefused) {
    const std::string good = test::fixture("version-1.dictionary");
    const auto with = [&](const std::string& old_text, const std::string& new_text) {
        return std::string(good).replace(good.find(old_text), old_text.size(), new_text);
    };
    for (const std::string& text :
         {std::string(), std::string("[1]"), good.substr(0, good.size() / 2),
          with("\"version\":1", "\"version\":2"), with("[[0.", "[[1."), with("[[0.", "[[-0."),
          with("[[", "[[0,"), with("0.032", "32"), with("gamma", "gamme")}) {
        EXPECT_THROW(parse_dictionary(text), std::runtime_error) << text.substr(0, 250);
    }
}

TEST(Learner, FindsAHighToneAtAnotherRate) {
    Matrix tone(1, 20000);
    for (std::size_t i = 0; i < tone.columns(); ++i) {
        tone[0][i] = static_cast<float>(
            std::sin(2 * std::numbers::pi * 11000 * static_cast<double>(i) / 44100));
    }
    Learner learner({.atoms = 1});
    learner.begin_recording(44100, 1);
    learner.push(tone.view());
    learner.end_recording();
    const AtomSet set = learner.learn({}, 0).tuned;
    const FrameSizes sizes(set.framing, 48000);
    const Matrix atom = set.atoms_for(sizes);
    const auto bin = std::ranges::max_element(atom.values()) - atom.values().begin();
    EXPECT_NEAR(static_cast<double>(bin) * sizes.bin_hz, 11000, sizes.bin_hz);
}

}  // namespace
}  // namespace leeward::nnsc
