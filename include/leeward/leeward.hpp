// Leeward's C++ interface. leeward.h has the details.
#pragma once

#include <leeward/leeward.h>

#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

namespace leeward {

/// Cleans a whole interleaved recording in place. Throws std::runtime_error.
inline void clean(std::span<float> samples, int sample_rate, std::size_t channels = 1, float strength = 1, float limit_db = 100) {
    if (leeward_clean(samples.data(), channels > 0 ? samples.size() / channels : 0, channels, sample_rate, strength, limit_db) != 0) {
        throw std::runtime_error(leeward_error());
    }
}

/// The gusts in a whole interleaved recording. Throws std::runtime_error.
inline std::vector<leeward_gust> detect(std::span<const float> samples, int sample_rate, std::size_t channels = 1, float sensitivity = 0.5F) {
    const std::size_t frames = channels > 0 ? samples.size() / channels : 0;
    // A gust and the lull after it take over 40 ms, which is 320 frames at the lowest rate.
    std::vector<leeward_gust> gusts(frames / 320 + 1);
    const std::ptrdiff_t count = leeward_detect(samples.data(), frames, channels, sample_rate, sensitivity, gusts.data(), gusts.size());
    if (count < 0) {
        throw std::runtime_error(leeward_error());
    }
    return {gusts.begin(), gusts.begin() + count};
}

/// A causal stream. Only the constructor allocates or throws.
class Stream {
public:
    explicit Stream(int sample_rate, std::size_t channels = 1)
        : stream_(leeward_stream_create(sample_rate, channels), leeward_stream_destroy), channels_(channels) {
        if (!stream_) {
            throw std::runtime_error(leeward_error());
        }
    }

    std::size_t latency() const noexcept { return leeward_stream_latency(stream_.get()); }
    void set(leeward_control control, float value) noexcept { leeward_stream_set(stream_.get(), control, value); }
    bool hears_wind() const noexcept { return leeward_stream_hears_wind(stream_.get()) != 0; }
    void reset() noexcept { leeward_stream_reset(stream_.get()); }

    /// Interleaved, in place.
    void process(std::span<float> samples) noexcept {
        leeward_stream_process_interleaved(stream_.get(), samples.data(), samples.data(), samples.size() / channels_);
    }

    /// One pointer for each channel.
    void process(const float* const* inputs, float* const* outputs, std::size_t frames) noexcept {
        leeward_stream_process(stream_.get(), inputs, outputs, frames);
    }

private:
    std::unique_ptr<leeward_stream, void (*)(leeward_stream*)> stream_;
    std::size_t channels_;
};

}  // namespace leeward
