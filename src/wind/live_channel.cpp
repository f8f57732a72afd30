#include "wind/live_channel.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace leeward {

LiveChannel::LiveChannel(std::shared_ptr<const Method> method, int sample_rate)
    : method_(std::move(method)),
      stft_(method_->framing(), sample_rate),
      estimator_(method_->make_estimator(stft_.sizes())),
      noisy_(Estimator::kCausalFrames, stft_.sizes().bins),
      wind_spectra_(Estimator::kCausalFrames, stft_.sizes().bins),
      input_(latency() + Estimator::kCausalFrames * stft_.sizes().hop),
      wind_(input_.size()) {
    if (method_->blocking()) {
        throw std::invalid_argument("a method that looks ahead cannot run live");
    }
}

void LiveChannel::run_frames(std::size_t frames) noexcept {
    const std::size_t hop = stft_.sizes().hop;
    const Spectra noisy = noisy_.view().row_range(0, frames);
    const Spectra wind = wind_spectra_.view().row_range(0, frames);
    stft_.analyse(std::span(input_).subspan(hop), noisy);
    std::fill_n(wind.data, frames * wind.columns, 0);
    estimator_->estimate(noisy, wind);
    stft_.synthesise(wind, std::span(wind_).subspan(hop));
}

void LiveChannel::play(std::span<float> output, Blend wanted) noexcept {
    const float step = 2 / static_cast<float>(latency());
    Blend blend = blend_.value_or(wanted);
    std::size_t i = 0;
    const auto play_one = [&] {
        output[i] = blend[0] * input_[pending_ + i] + blend[1] * wind_[pending_ + i];
    };
    for (; i < output.size() && blend != wanted; ++i) {
        std::ranges::transform(blend, wanted, blend.begin(), [=](float from, float to) {
            return std::clamp(to, from - step, from + step);
        });
        play_one();
    }
    for (; i < output.size(); ++i) {
        play_one();
    }
    blend_ = blend;
}

void LiveChannel::process(std::span<const float> input, std::span<float> output, float depth,
                          bool removed) noexcept {
    const std::size_t hop = stft_.sizes().hop;
    while (!input.empty()) {
        const std::size_t count = std::min(input.size(), input_.size() - latency() - pending_);
        std::copy_n(input.begin(), count, &input_[latency() + pending_]);
        const std::size_t frames = (pending_ + count) / hop;
        if (frames > 0) {
            run_frames(frames);
        }
        play(output.first(count), removed ? Blend{0, depth} : Blend{1, -depth});
        pending_ = (pending_ + count) % hop;
        if (const std::size_t played = frames * hop; played > 0) {
            std::copy(&input_[played], input_.data() + played + latency() + pending_,
                      input_.data());
            std::copy(&wind_[played], wind_.data() + played + latency(), wind_.data());
            std::fill_n(&wind_[latency()], played, 0.0F);
        }
        input = input.subspan(count);
        output = output.subspan(count);
    }
}

}  // namespace leeward
