// Prints how long the plugins' audio callback takes, on a minute of windy 48 kHz in blocks of 64.

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "adapters/plugins/plugin.h"
#include "noise/wind_synthesiser.h"

int main() {
    using namespace leeward;
    using plugins::Plugin;
    constexpr int kRate = 48000;
    std::puts("| 64 samples, of 1333 µs | mean, µs | 99.9% | worst |\n| --- | --- | --- | --- |");
    for (const plugins::Kind& kind : plugins::kKinds) {
        void* plugin = Plugin::create(kRate, kind.channels);
        Matrix audio(2 * kind.channels, 64);
        for (std::size_t port = 0; port < audio.rows(); ++port) {
            Plugin::connect(plugin, plugins::kFirstAudioPort + port, audio[port].data());
        }
        WindSynthesiser wind(kRate, 0);
        std::vector<double> times(std::size_t{60} * kRate / audio.columns());
        double total = 0;
        for (double& time : times) {
            wind.render(audio.values().first(audio.values().size() / 2));
            const auto start = std::chrono::steady_clock::now();
            Plugin::run(plugin, audio.columns());
            total += time =
                std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
                    .count();
        }
        Plugin::destroy(plugin);
        std::ranges::sort(times);
        std::printf("| %s | %.1f | %.0f | %.0f |\n", kind.label,
                    total / static_cast<double>(times.size()), times[times.size() * 999 / 1000],
                    times.back());
    }
}
