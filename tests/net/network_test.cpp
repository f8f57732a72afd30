#include <gtest/gtest.h>

#include <cstring>

#include "models/embedded.h"
#include "net/weights.h"
#include "tests/allocation_counter.h"
#include "tests/every_target.h"
#include "tests/helpers.h"
#include "wind/cleaner.h"
#include "wind/live_channel.h"
#include "wind/network_method.h"

namespace leeward {
namespace {

TEST(Network, EqualsPyTorch) {
    const std::string bytes = test::fixture("net_reference.f32");
    Matrix rows(3, bytes.size() / sizeof(float) / 3);
    std::memcpy(rows.values().data(), bytes.data(), bytes.size());
    ASSERT_LT(test::snr_db(rows[2], rows[0]), 10) << "the reference should have wind to remove";
    test::on_every_target([&] {
        const ConstMatrixView input = rows.view().row_range(0, 1);
        EXPECT_GT(test::snr_db(rows[1], clean(make_network_method(true), input, 16000)[0]), 55);
        EXPECT_GT(test::snr_db(rows[2], clean(make_network_method(false), input, 16000)[0]), 55);
    });
}

TEST(Network, RefusesOtherWeights) {
    const std::string_view good = models::net_weights();
    EXPECT_THROW(net::Weights(good.substr(0, good.size() - 2)), std::runtime_error);
    EXPECT_THROW(net::Weights(good.substr(1)), std::runtime_error);
}

TEST(LiveChannel, IgnoresBlockSizeAndNeverAllocates) {
    const Matrix audio = test::with_wind(test::voice(44100, 2.5), 44100);
    Matrix whole = audio;
    LiveChannel(make_network_method(true), 44100).process(whole[0], whole[0], 1);
    for (const std::size_t block : {1, 64, 864, 1001, 50000}) {
        const std::size_t at_start = test::allocations();
        LiveChannel channel(make_network_method(true), 44100);
        Matrix output(1, audio.columns());
        const std::size_t before = test::allocations();
        ASSERT_GT(before, at_start) << "the counter should see the constructor";
        for (std::size_t first = 0; first < audio.columns(); first += block) {
            const std::size_t count = std::min(block, audio.columns() - first);
            channel.process(audio[0].subspan(first, count), output[0].subspan(first, count), 1);
        }
        EXPECT_EQ(test::allocations(), before);
        EXPECT_TRUE(output == whole) << block;
    }
}

TEST(LiveChannel, DelaysByItsLatencyWhichIsAtMost40Milliseconds) {
    for (const int rate : {8000, 11025, 16000, 22050, 37800, 44100, 48000, 192000}) {
        LiveChannel channel(make_network_method(true), rate);
        EXPECT_LE(channel.latency(), rate * 0.04);
        std::vector<float> click(10000);
        click[5] = 1;
        channel.process(click, click, 0);
        EXPECT_EQ(click[5 + channel.latency()], 1);
    }
}

}  // namespace
}  // namespace leeward
