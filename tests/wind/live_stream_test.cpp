#include "wind/live_stream.h"

#include <gtest/gtest.h>

#include "tests/allocation_counter.h"
#include "tests/helpers.h"

namespace leeward {
namespace {

/// (samples, channels): one voice, in a wind of its own at each microphone.
Matrix interleaved_wind(int rate, std::size_t channels) {
    const Matrix voice = test::voice(rate, 1.5);
    Matrix audio(channels, voice.columns());
    for (std::size_t channel = 0; channel < channels; ++channel) {
        std::ranges::copy(test::with_wind(voice, rate, channel)[0], audio[channel].begin());
    }
    return transpose(audio.view());
}

TEST(LiveStream, IgnoresBlockSizeForgetsOnResetAndNeverAllocates) {
    for (const std::size_t channels : {1, 2, 3}) {
        const Matrix audio = interleaved_wind(44100, channels);
        Matrix whole = audio;
        const std::size_t at_start = test::allocations();
        LiveStream stream(44100, channels);
        ASSERT_GT(test::allocations(), at_start) << "the counter should see the constructor";
        stream.process_interleaved(whole[0].data(), whole[0].data(), whole.rows());
        EXPECT_TRUE(stream.hears_wind());
        EXPECT_LT(energy(whole.view()), 0.9 * energy(audio.view()));
        for (const std::size_t block : {1, 864, 1001}) {
            Matrix output(audio.rows(), channels);
            const std::size_t before = test::allocations();
            stream.reset();
            EXPECT_FALSE(stream.hears_wind());
            for (std::size_t first = 0; first < audio.rows(); first += block) {
                stream.process_interleaved(audio[first].data(), output[first].data(),
                                           std::min(block, audio.rows() - first));
            }
            EXPECT_EQ(test::allocations(), before);
            EXPECT_TRUE(output == whole) << channels << " channels in blocks of " << block;
        }
    }
}

TEST(LiveStream, DelaysByItsLatencyWhichIsAtMost40Milliseconds) {
    for (const int rate : {1000, 8000, 11025, 16000, 22050, 37800, 44100, 48000, 192000}) {
        LiveStream stream(rate, 1);
        EXPECT_LE(stream.latency(), rate * 0.04);
        std::vector<float> click(10000);
        click[5] = 1;
        stream.set(kStrength, 0);
        stream.process_interleaved(click.data(), click.data(), click.size());
        EXPECT_EQ(click[5 + stream.latency()], 1);
    }
}

}  // namespace
}  // namespace leeward
