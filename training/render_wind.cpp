// Writes clips of synthetic wind to standard output as raw 32-bit floats, one seed a clip.

#include <CLI/CLI.hpp>
#include <cstdio>
#include <vector>

#include "noise/wind_synthesiser.h"

int main(int argc, char** argv) try {
    CLI::App app("Synthetic wind for training, as raw floats");
    int rate = 0;
    std::size_t samples = 0;
    std::uint64_t clips = 0;
    std::uint64_t first_seed = 0;
    app.add_option("--rate", rate)->required()->check(CLI::Range(8000, 192000));
    app.add_option("--samples", samples, "Length of each clip")->required();
    app.add_option("--clips", clips)->required();
    app.add_option("--first-seed", first_seed);
    CLI11_PARSE(app, argc, argv);

    std::vector<float> clip(samples);
    for (std::uint64_t i = 0; i < clips; ++i) {
        leeward::WindSynthesiser(rate, first_seed + i).render(clip);
        if (std::fwrite(clip.data(), sizeof(float), samples, stdout) != samples) {
            return 1;
        }
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
