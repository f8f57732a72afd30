#include "noise/sources.h"

#include <algorithm>
#include <array>
#include <utility>

#include "dsp/levels.h"

namespace leeward {
namespace {

class Babble final : public NoiseSource {
public:
    Babble(const Talkers& talkers, std::uint64_t seed) {
        for (std::size_t i = 0; i < voices_.size(); ++i) {
            voices_[i] = talkers(derive_seed(seed, std::to_string(i)));
        }
    }

    void render(std::span<float> samples) override {
        std::ranges::fill(samples, 0.0F);
        part_.resize(samples.size());
        for (const auto& voice : voices_) {
            voice->render(part_);
            std::ranges::transform(samples, part_, samples.begin(), std::plus());
        }
    }

private:
    std::array<std::unique_ptr<NoiseSource>, 8> voices_;
    std::vector<float> part_;
};

}  // namespace

void WhiteNoise::render(std::span<float> samples) {
    std::ranges::generate(samples, [this] { return random_.normal(); });
}

ClipSequence::ClipSequence(std::function<Clip(Random&)> next_clip, std::uint64_t seed)
    : next_clip_(std::move(next_clip)),
      random_(seed),
      clip_(next_clip_(random_)),
      position_(random_.below(clip_->size())) {}

void ClipSequence::render(std::span<float> samples) {
    while (!samples.empty()) {
        if (position_ == clip_->size()) {
            clip_ = next_clip_(random_);
            position_ = 0;
        }
        const std::size_t count = std::min(samples.size(), clip_->size() - position_);
        std::copy_n(&(*clip_)[position_], count, samples.begin());
        position_ += count;
        samples = samples.subspan(count);
    }
}

std::unique_ptr<NoiseSource> looped(const Clip& clip, std::uint64_t seed) {
    return std::make_unique<ClipSequence>([clip](Random& /*random*/) { return clip; }, seed);
}

std::unique_ptr<NoiseSource> babble(const Talkers& talkers, std::uint64_t seed) {
    return std::make_unique<Babble>(talkers, seed);
}

Clip levelled_clip(std::span<const float> samples) {
    const auto gain = static_cast<float>(
        std::sqrt(static_cast<double>(samples.size()) / std::max(energy(samples), 1e-60)));
    auto clip = std::make_shared<std::vector<float>>(samples.size());
    std::ranges::transform(samples, clip->begin(), [gain](float x) { return gain * x; });
    return clip;
}

}  // namespace leeward
