#include "noise/sources.h"

#include <algorithm>
#include <utility>

namespace leeward {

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

void NoiseSum::render(std::span<float> samples) {
    std::ranges::fill(samples, 0.0F);
    part_.resize(samples.size());
    for (const auto& source : parts_) {
        source->render(part_);
        std::ranges::transform(samples, part_, samples.begin(), std::plus());
    }
}

}  // namespace leeward
