#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "dsp/random.h"
#include "noise/noise_source.h"

namespace leeward {

using Clip = std::shared_ptr<const std::vector<float>>;

/// Gaussian, with unit variance.
class WhiteNoise final : public NoiseSource {
public:
    explicit WhiteNoise(std::uint64_t seed) : random_(seed) {}
    void render(std::span<float> samples) override;

private:
    Random random_;
};

/// Clips one after another, starting at a random point of the first.
class ClipSequence final : public NoiseSource {
public:
    /// `next_clip` never gives an empty one.
    ClipSequence(std::function<Clip(Random&)> next_clip, std::uint64_t seed);
    void render(std::span<float> samples) override;

private:
    std::function<Clip(Random&)> next_clip_;
    Random random_;
    Clip clip_;
    std::size_t position_;
};

/// One clip over and over, from a random point.
std::unique_ptr<NoiseSource> looped(const Clip& clip, std::uint64_t seed);

/// Gives a new voice on each call.
using Talkers = std::function<std::unique_ptr<NoiseSource>(std::uint64_t seed)>;

/// Eight talkers at once.
std::unique_ptr<NoiseSource> babble(const Talkers& talkers, std::uint64_t seed);

/// At an RMS of 1, unless it is silent.
Clip levelled_clip(std::span<const float> samples);

}  // namespace leeward
