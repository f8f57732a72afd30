#include "wind/live_stream.h"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "dsp/audio_processor.h"
#include "wind/network_method.h"

namespace leeward {

LiveStream::LiveStream(int sample_rate, std::size_t channels) : sample_rate_(sample_rate) {
    if (sample_rate < kLowestRate || sample_rate > kHighestRate || channels == 0 ||
        channels > StreamFormat::kMostChannels) {
        throw std::invalid_argument(
            fmt::format("a stream has a rate of {} to {} Hz, and 1 to {} channels", kLowestRate,
                        kHighestRate, StreamFormat::kMostChannels));
    }
    scratch_ = Matrix(channels, 16384);
    for (std::size_t control = 0; control < kControls.size(); ++control) {
        values_[control] = kControls[control].usual;
    }
    reset();
}

void LiveStream::set(ControlNumber control, float value) noexcept {
    if (!std::isnan(value)) {
        values_[control] = std::clamp(value, 0.0F, kControls[control].most);
    }
}

void LiveStream::reset() {
    std::vector<LiveChannel> fresh;
    fresh.reserve(channels());
    while (fresh.size() < channels()) {
        fresh.emplace_back(make_network_method(true), sample_rate_);
    }
    channels_ = std::move(fresh);
}

template <class In, class Out>
void LiveStream::run(In in, Out out, std::size_t frames) noexcept {
    const float depth = removal_depth(get(kStrength), get(kLimit));
    for (std::size_t first = 0; first < frames; first += scratch_.columns()) {
        const MatrixView audio =
            scratch_.view().column_range(0, std::min(scratch_.columns(), frames - first));
        for (std::size_t channel = 0; channel < audio.rows; ++channel) {
            for (std::size_t i = 0; i < audio.columns; ++i) {
                // One absurd sample would stay in the network's memory for good.
                const float x = in(channel, first + i);
                audio[channel][i] = std::abs(x) <= kLargestSample ? x : 0;
            }
        }
        for (std::size_t channel = 0; channel < audio.rows; ++channel) {
            channels_[channel].process(audio[channel], audio[channel], depth,
                                       get(kListenToRemoved) > 0);
            for (std::size_t i = 0; i < audio.columns; ++i) {
                out(channel, first + i) = audio[channel][i];
            }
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
