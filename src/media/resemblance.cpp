#include "media/resemblance.h"

#include <cmath>

#include "dsp/levels.h"
#include "media/audio_reader.h"
#include "media/input.h"

namespace leeward::media {
namespace {

constexpr std::int64_t kComparedBytes = 65536;
constexpr int kComparedRate = 16000;
constexpr std::size_t kComparedSamples = std::size_t{5} * kComparedRate;

bool seems_copied(const Path& input, const Path& output) {
    const io::File original = io::File::to_read(input);
    const io::File copy = io::File::to_read(output);
    const std::int64_t last = std::max<std::int64_t>(original.size() - kComparedBytes, 0);
    return original.size() == copy.size() &&
           std::ranges::all_of(std::array{std::int64_t{0}, last / 2, last}, [&](std::int64_t at) {
               return original.bytes_at(at, kComparedBytes) == copy.bytes_at(at, kComparedBytes);
           });
}

std::optional<double> stated_seconds(const Path& path) {
    const Input input(path);
    const AVFormatContext& format = input.format();
    if (format.duration == AV_NOPTS_VALUE ||
        (format.duration_estimation_method == AVFMT_DURATION_FROM_BITRATE &&
         !input.bytes().wave())) {
        return std::nullopt;
    }
    return static_cast<double>(format.duration) / AV_TIME_BASE;
}

/// The steps from sample to sample, in which wind counts for little. The channels are interleaved.
std::vector<float> first_steps(const Path& path) {
    AudioReader reader(path, kComparedRate);
    const ConstMatrixView audio = reader.read(kComparedSamples);
    std::vector<float> steps;
    for (std::size_t i = 1; i < audio.columns; ++i) {
        for (std::size_t channel = 0; channel < audio.rows; ++channel) {
            steps.push_back(audio[channel][i] - audio[channel][i - 1]);
        }
    }
    return steps;
}

}  // namespace

bool may_come_from(const Path& input, const Path& output) try {
    if (seems_copied(input, output)) {
        return true;
    }
    const std::optional<double> before = stated_seconds(input);
    const std::optional<double> after = stated_seconds(output);
    if (before && after && std::abs(*before - *after) > 0.5) {
        return false;
    }
    std::vector<float> a = first_steps(input);
    std::vector<float> b = first_steps(output);
    a.resize(std::min(a.size(), b.size()));
    b.resize(a.size());
    // If one is the other plus noise, their product is near the energy of the weaker; if they are
    // unrelated, near 0.
    return dot(a, b) >= 0.2 * std::min(energy(a), energy(b));
} catch (const FileError&) {
    return false;
}

}  // namespace leeward::media
