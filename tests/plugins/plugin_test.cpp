// The built plugins, loaded as a host loads them.

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <ladspa.h>
#include <lv2/core/lv2.h>

#include <mutex>

#include "tests/allocation_counter.h"
#include "tests/helpers.h"

namespace leeward {
namespace {

constexpr int kHostRate = 44100;

template <class Function>
Function entry(const char* library, const char* name) {
    return reinterpret_cast<Function>(dlsym(dlopen(library, RTLD_NOW), name));
}

/// Runs the stereo plugin in place, in blocks, and calls turn(sample, controls) before each.
template <class Descriptor, class Turn>
Matrix play(const Descriptor& plugin, void* instance, Matrix audio, std::size_t block, Turn turn) {
    std::array<float, 4> controls{1, 100, 0, 0};
    for (std::uint32_t port = 0; port < controls.size(); ++port) {
        plugin.connect_port(instance, port, &controls[port]);
    }
    float sensitivity = 0.5F;
    plugin.connect_port(instance, 8, &sensitivity);
    const std::pair before(test::allocations(), test::locks());
    plugin.activate(instance);
    for (std::size_t first = 0; first < audio.columns(); first += block) {
        for (std::uint32_t port = 0; port < 4; ++port) {
            plugin.connect_port(instance, 4 + port, &audio[port % 2][first]);
        }
        turn(first, controls);
        plugin.run(instance, std::min(block, audio.columns() - first));
    }
    const std::pair after(test::allocations(), test::locks());
    plugin.cleanup(instance);
    EXPECT_EQ(after, before) << "the audio callback allocated or locked";
    EXPECT_EQ(controls[3], 1728);
    return audio;
}

template <class Turn>
Matrix play_ladspa(const Matrix& audio, std::size_t block, Turn turn) {
    const LADSPA_Descriptor& plugin =
        *entry<LADSPA_Descriptor_Function>(LADSPA_PLUGIN, "ladspa_descriptor")(1);
    const std::size_t at_start = test::allocations();
    void* instance = plugin.instantiate(&plugin, kHostRate);
    EXPECT_GT(test::allocations(), at_start) << "the counter should see into the plugin";
    return play(plugin, instance, audio, block, turn);
}

Matrix windy_pair() {
    const Matrix one = test::with_wind(test::voice(kHostRate, 2), kHostRate);
    Matrix both(2, one.columns());
    copy({one.values().data(), 2, one.columns(), 0}, both.view());
    return both;
}

TEST(Plugins, NeverAllocateOrLockAndIgnoreTheBlockSize) {
    std::mutex mutex;
    const std::size_t locks = test::locks();
    { const std::scoped_lock lock(mutex); }
    ASSERT_EQ(test::locks(), locks + 1);

    const auto still = [](std::size_t /*sample*/, auto& /*controls*/) {};
    const Matrix whole = play_ladspa(windy_pair(), 100000, still);
    EXPECT_LT(energy(whole.view()), energy(windy_pair().view()) * 0.9);
    EXPECT_TRUE(play_ladspa(windy_pair(), 64, still) == whole);
    const LV2_Descriptor& plugin = *entry<LV2_Descriptor_Function>(LV2_PLUGIN, "lv2_descriptor")(1);
    EXPECT_TRUE(play(plugin, plugin.instantiate(&plugin, kHostRate, "", nullptr), windy_pair(), 37,
                     still) == whole);
}

TEST(Plugins, ControlsDoNotClick) {
    Matrix wind(2, 2 * std::size_t{kHostRate});
    TwoPole smooth;
    smooth.tune(100.0F / kHostRate, 0.7F);
    WindSynthesiser(kHostRate, 0).render(wind[0]);
    std::ranges::for_each(wind[0], [&](float& x) { x = smooth(x).low; });
    const auto steepest = [](const Matrix& audio) {
        std::vector<float> steps(audio.columns());
        std::adjacent_difference(audio[0].begin(), audio[0].end(), steps.begin());
        return peak(as_row(steps));
    };
    const Matrix switched =
        play_ladspa(wind, 64, [](std::size_t sample, std::array<float, 4>& controls) {
            const std::size_t turn = sample / 1500;
            controls = {turn % 2 == 0 ? 1.0F : 0, turn % 3 == 0 ? 3.0F : 100,
                        turn % 5 == 0 ? 1.0F : 0};
        });
    EXPECT_GT(energy(switched.view()), 0.1 * energy(wind.view()));
    EXPECT_LT(steepest(switched), 1.5 * steepest(wind));
}

TEST(Plugins, RecoverFromANaN) {
    Matrix audio = windy_pair();
    audio[0][1000] = NAN;
    const Matrix result =
        play_ladspa(audio, 256, [](std::size_t /*sample*/, auto& controls) { controls[0] = NAN; });
    EXPECT_GT(test::snr_db(result[1].last(kHostRate), result[0].last(kHostRate)), 20);
}

}  // namespace
}  // namespace leeward
