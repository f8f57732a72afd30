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

void LiveChannel::process(std::span<const float> input, std::span<float> output,
                          float depth) noexcept {
    const std::size_t hop = stft_.sizes().hop;
    while (!input.empty()) {
        const std::size_t count = std::min(input.size(), input_.size() - latency() - pending_);
        std::copy_n(input.begin(), count, &input_[latency() + pending_]);
        const std::size_t frames = (pending_ + count) / hop;
        if (frames > 0) {
            run_frames(frames);
        }
        for (std::size_t i = 0; i < count; ++i) {
            output[i] = input_[pending_ + i] - depth * wind_[pending_ + i];
        }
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
