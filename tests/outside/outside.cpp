// Cleans 48 kHz mono floats from standard input: with look-ahead, or live if given any argument.
// With look-ahead, it lists the gusts on standard error.

#include <cstdio>
#include <leeward/leeward.hpp>
#include <vector>

int main(int argc, char** /*argv*/) try {
    std::vector<float> samples(std::size_t{1} << 20U);
    samples.resize(std::fread(samples.data(), sizeof(float), samples.size(), stdin));
    std::size_t delay = 0;
    if (argc > 1) {
        leeward::Stream stream(48000);
        std::vector<float> forgotten = samples;
        stream.process(forgotten);
        stream.reset();
        delay = stream.latency();
        samples.resize(samples.size() + delay);
        stream.process(samples);
    } else {
        for (const leeward_gust gust : leeward::detect(samples, 48000)) {
            std::fprintf(stderr, "%.2f to %.2f\n", gust.start, gust.end);
        }
        leeward::clean(samples, 48000);
    }
    std::fwrite(samples.data() + delay, sizeof(float), samples.size() - delay, stdout);
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
