#include "align/voicing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "asr/filterbank.h"

namespace leeward::aligning {
namespace {

// In samples at 4 kHz: 40 ms every 20 ms, and pitches from 400 down to 55 Hz.
constexpr std::size_t kDecimation = 4;
constexpr std::size_t kPitchWindow = 160;
constexpr std::size_t kPitchHop = 80;
constexpr std::size_t kShortestPeriod = 10;
constexpr std::size_t kPeriods = 64;
constexpr std::size_t kPitchSpan = kPitchWindow + kShortestPeriod + kPeriods;

constexpr float kLeastCorrelation = 0.55F;
constexpr std::size_t kLeastVoicedWindows = 3;
constexpr std::size_t kVoiceReachFrames = 150;

/// Whether the first window of kPitchSpan samples comes again at some period.
bool has_pitch(const float* x) {
    std::array<float, kPeriods> products{};
    for (std::size_t i = 0; i < kPitchWindow; ++i) {
        for (std::size_t period = 0; period < kPeriods; ++period) {
            products[period] += x[i] * x[i + kShortestPeriod + period];
        }
    }
    const auto energy = [](const float* y) {
        return std::inner_product(y, y + kPitchWindow, y, 0.0);
    };
    const auto* best = std::ranges::max_element(products);
    return *best > kLeastCorrelation * std::sqrt(energy(x) * energy(x + kShortestPeriod +
                                                                    (best - products.begin())));
}

}  // namespace

std::vector<bool> frames_near_voice(std::span<const float> samples) {
    // Sums and then differences keep the band of the first harmonics, without the rumble below it.
    std::vector<float> band(samples.size() / kDecimation);
    for (std::size_t i = 0; i < band.size(); ++i) {
        band[i] = std::accumulate(&samples[i * kDecimation],
                                  &samples[i * kDecimation] + kDecimation, 0.0F);
    }
    std::adjacent_difference(band.begin(), band.end(), band.begin());
    std::vector<bool> near(asr::frame_count(samples.size()));
    std::size_t run = 0;
    std::size_t marked = 0;
    for (std::size_t first = 0; first + kPitchSpan <= band.size(); first += kPitchHop) {
        run = has_pitch(&band[first]) ? run + 1 : 0;
        const std::size_t frame = asr::frame_count(first * kDecimation);
        if (run >= kLeastVoicedWindows) {
            marked = std::max(marked + kVoiceReachFrames, frame) - kVoiceReachFrames;
            for (; marked < std::min(frame + kVoiceReachFrames, near.size()); ++marked) {
                near[marked] = true;
            }
        }
    }
    return near;
}

}  // namespace leeward::aligning
