#include "align/gaps.h"

#include <gtest/gtest.h>

#include "dsp/random.h"

namespace leeward::aligning {
namespace {

/// A path's way back costs the same alone as among others, so the best of many is the least.
TEST(Gaps, GiveTheBestWayBackOfAllThePathsThatLeft) {
    Random random(1);
    Script script(300);
    for (ScriptWord& word : script) {
        word.starts_sentence = random.chance(0.1F);
        word.is_aside = random.chance(0.05F);
    }
    Gaps all(script);
    std::vector<Gaps> alone;
    for (Index step = 0; step < 200; ++step) {
        const auto word = static_cast<Index>(random.below(script.size() + 1));
        const Gaps::Path path{-3.0 * word + random.uniform(-100, 100), step};
        for (Gaps* gaps : {&all, &alone.emplace_back(script)}) {
            if (gaps->would_keep(word, path.cost)) {
                gaps->leave(word, path);
            }
        }
    }
    for (Index word = 0; word <= script.size(); ++word) {
        Gaps::Path best = alone[0].way_back(word);
        for (const Gaps& gaps : alone) {
            best = gaps.way_back(word).cost < best.cost ? gaps.way_back(word) : best;
        }
        EXPECT_NEAR(all.way_back(word).cost, best.cost, 1e-9) << word;
        EXPECT_EQ(all.way_back(word).step, best.step) << word;
    }
}

}  // namespace
}  // namespace leeward::aligning
