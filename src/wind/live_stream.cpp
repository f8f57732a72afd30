#include "wind/live_stream.h"

#include <cmath>
#include <stdexcept>

#include "wind/methods/network.h"

namespace leeward {
namespace {

StreamFormat live_format(int sample_rate, std::size_t channels) {
    if (sample_rate < LiveStream::kLowestRate || sample_rate > LiveStream::kHighestRate ||
        channels == 0 || channels > StreamFormat::kMostChannels) {
        throw std::invalid_argument("a stream has a rate of " +
                                    std::to_string(LiveStream::kLowestRate) + " to " +
                                    std::to_string(LiveStream::kHighestRate) + " Hz, and 1 to " +
                                    std::to_string(StreamFormat::kMostChannels) + " channels");
    }
    return {sample_rate, channels};
}

}  // namespace

LiveStream::LiveStream(int sample_rate, std::size_t channels)
    : method_(make_network_method(true)),
      engine_(*method_, live_format(sample_rate, channels), marks_),
      input_(channels, latency() + CausalEstimator::kMostFrames * engine_.sizes().hop),
      output_(input_) {
    for (std::size_t control = 0; control < kControls.size(); ++control) {
        values_[control] = kControls[control].usual;
    }
}

void LiveStream::set(ControlNumber control, float value) noexcept {
    if (!std::isnan(value)) {
        values_[control] = std::clamp(value, 0.0F, kControls[control].most);
    }
}

void LiveStream::reset() noexcept {
    engine_.reset();
    std::ranges::fill(input_.values(), 0.0F);
    std::ranges::fill(output_.values(), 0.0F);
    pending_ = 0;
    hears_wind_ = false;
}

template <class In, class Out>
void LiveStream::run(In in, Out out, std::size_t frames) noexcept {
    const Settings settings{get(kStrength), get(kLimit), get(kListenToRemoved) > 0,
                            get(kSensitivity)};
    const std::size_t hop = engine_.sizes().hop;
    for (std::size_t first = 0, count = 0; first < frames; first += count) {
        const std::size_t held = latency() + pending_;
        count = std::min(frames - first, input_.columns() - held);
        for (std::size_t channel = 0; channel < channels(); ++channel) {
            for (std::size_t i = 0; i < count; ++i) {
                // One absurd sample would stay in the network's memory for good.
                const float x = in(channel, first + i);
                input_[channel][held + i] = std::abs(x) <= kLargestSample ? x : 0;
            }
        }
        const std::size_t hops = (pending_ + count) / hop;
        if (hops > 0) {
            engine_.process(input_.view(), {static_cast<std::ptrdiff_t>(hop), hops}, settings,
                            output_.view(), hops_);
            hears_wind_ = hops_[hops - 1].gate_open;
        }
        for (std::size_t channel = 0; channel < channels(); ++channel) {
            for (std::size_t i = 0; i < count; ++i) {
                out(channel, first + i) = output_[channel][pending_ + i];
            }
        }
        pending_ = (pending_ + count) % hop;
        if (hops > 0) {
            copy(input_.view().column_range(hops * hop, latency() + pending_), input_.view());
            copy(output_.view().column_range(hops * hop, hop), output_.view());
        }
    }
}

void LiveStream::process(const float* const* inputs, float* const* outputs,
                         std::size_t frames) noexcept {
    const auto at = [](auto* planes) {
        return [planes](std::size_t channel, std::size_t i) -> auto& { return planes[channel][i]; };
    };
    run(at(inputs), at(outputs), frames);
}

void LiveStream::process_interleaved(const float* input, float* output,
                                     std::size_t frames) noexcept {
    const auto at = [this](auto* samples) {
        return [ samples, count = channels() ](std::size_t channel, std::size_t i) -> auto& {
            return samples[i * count + channel];
        };
    };
    run(at(input), at(output), frames);
}

}  // namespace leeward
