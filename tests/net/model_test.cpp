#include "net/model.h"

#include <gtest/gtest.h>

#include "models/embedded.h"

namespace leeward {
namespace {

/// The built-in weights with one piece of their header changed for another as long.
std::string weights_with(const std::string& from, const std::string& to) {
    std::string bytes(models::net_weights());
    return bytes.replace(bytes.find(from), from.size(), to);
}

TEST(Model, TakesItsShapeFromTheFile) {
    const net::Model& model = net::Model::built_in();
    EXPECT_EQ(model.bins, 320);
    EXPECT_EQ(model.filtered_bins, 64);
    EXPECT_EQ(net::Model(weights_with("backward.blocks.1.exchange", "backward.blocks.X.exchange"))
                  .backward.blocks.size(),
              model.backward.blocks.size() - 1);
}

TEST(Model, RefusesWeightsThatDoNotFit) {
    const std::string good(models::net_weights());
    for (const std::string& bad :
         {good.substr(0, good.size() - 2), good.substr(1), weights_with("[0, 4, 8,", "[0, 5, 8,"),
          weights_with("entry.mix_in.weight", "entry.mix_up.weight"),
          weights_with(R"("version":"3")", R"("version":"4")")}) {
        EXPECT_THROW(net::Model{bad}, std::runtime_error);
    }
}

}  // namespace
}  // namespace leeward
