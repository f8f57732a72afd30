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

/// The sum of several sources, such as the talkers in babble.
class NoiseSum final : public NoiseSource {
public:
    explicit NoiseSum(std::vector<std::unique_ptr<NoiseSource>> parts) : parts_(std::move(parts)) {}
    void render(std::span<float> samples) override;

private:
    std::vector<std::unique_ptr<NoiseSource>> parts_;
    std::vector<float> part_;
};

}  // namespace leeward
