#include <gtest/gtest.h>

#include <filesystem>

#include "tests/fuzz/targets.h"
#include "tests/helpers.h"

namespace leeward {
namespace {

TEST(Parsers, AcceptTheirSeedsAndRefuseThoseNamedBad) {
    const std::filesystem::path seeds = FIXTURES "../fuzz/seeds";
    std::size_t count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(seeds)) {
        if (entry.is_regular_file()) {
            const std::filesystem::path name = entry.path().lexically_relative(seeds);
            EXPECT_EQ(fuzz::run(name.parent_path().string(),
                                test::fixture("../fuzz/seeds/" + name.string())),
                      !name.filename().string().starts_with("bad"))
                << name;
            ++count;
        }
    }
    EXPECT_GE(count, 8);
}

}  // namespace
}  // namespace leeward
