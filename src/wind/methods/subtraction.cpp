#include "wind/methods/subtraction.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "dsp/levels.h"

namespace leeward {
namespace {

using Speech = std::optional<std::vector<Interval>>;

constexpr Framing kFraming;
constexpr float kOracleThreshold = 0.005F;  // of the mean power: -23 dB

class VoiceDetector {
public:
    explicit VoiceDetector(const FrameSizes& sizes)
        : first_(static_cast<std::size_t>(300 / sizes.bin_hz)),
          end_(std::min(sizes.bins, static_cast<std::size_t>(4000 / sizes.bin_hz))) {}

    bool hears(std::span<const std::complex<float>> frame) {
        const float power =
            std::transform_reduce(frame.data() + first_, frame.data() + end_, 0.0F, std::plus(),
                                  [](std::complex<float> x) { return std::norm(x); });
        // The first frames after silence are only partly filled, and would set the floor too low.
        frames_ = power == 0 ? 0 : frames_;
        if (++frames_ < kFraming.hops_per_window) {
            smoothed_ = power;
            return false;
        }
        recent_[count_++ % recent_.size()] = smoothed_ = std::lerp(smoothed_, power, 0.3F);
        const float floor =
            *std::min_element(recent_.data(), recent_.data() + std::min(count_, recent_.size()));
        hold_ = power > kAboveFloor * floor ? kHoldFrames : std::max(hold_ - 1, 0);
        return hold_ > 0;
    }

private:
    static constexpr float kAboveFloor = 5;
    static constexpr int kHoldFrames = 25;  // 0.2 s

    std::size_t first_;
    std::size_t end_;
    std::array<float, 188> recent_{};  // 1.5 s
    std::size_t frames_ = 0;
    std::size_t count_ = 0;
    float smoothed_ = 0;
    int hold_ = 0;
};

class Subtractor final : public CausalEstimator {
public:
    Subtractor(const FrameSizes& sizes, const Speech& oracle)
        : oracle_(oracle),
          sizes_(sizes),
          detector_(sizes),
          noise_(sizes.bins),
          hop_seconds_(1 / (sizes.bin_hz * static_cast<double>(kFraming.hops_per_window))) {}

    void estimate(const Estimate& estimate) noexcept override {
        const ConstSpectra noisy = estimate.noisy;
        const Spectra wind = estimate.wind;
        for (std::size_t t = 0; t < noisy.rows; ++t, ++frame_) {
            const bool speech = oracle_ ? oracle_hears() : detector_.hears(noisy[t]);
            for (std::size_t k = 0; k < noisy.columns; ++k) {
                const float magnitude = std::sqrt(std::norm(noisy[t][k]));
                noise_[k] = speech ? noise_[k] : magnitude;
                wind[t][k] =
                    noise_[k] >= magnitude ? noisy[t][k] : noisy[t][k] * (noise_[k] / magnitude);
            }
        }
    }

    void reset() noexcept override {
        detector_ = VoiceDetector(sizes_);
        std::ranges::fill(noise_, 0.0F);
        frame_ = next_ = 0;
    }

private:
    /// Whether any speech lies under the window.
    bool oracle_hears() {
        const double centre = (static_cast<double>(frame_) - 1) * hop_seconds_;
        while (next_ < oracle_->size() && (*oracle_)[next_].end < centre - 2 * hop_seconds_) {
            ++next_;
        }
        return next_ < oracle_->size() && (*oracle_)[next_].start < centre + 2 * hop_seconds_;
    }

    const Speech& oracle_;
    FrameSizes sizes_;
    VoiceDetector detector_;
    std::vector<float> noise_;
    double hop_seconds_;
    std::size_t frame_ = 0;
    std::size_t next_ = 0;
};

class Subtraction final : public Method {
public:
    explicit Subtraction(Speech speech) : speech_(std::move(speech)) {}

    Framing framing() const override { return kFraming; }
    std::optional<Blocking> blocking() const override { return std::nullopt; }
    std::unique_ptr<Estimator> make_estimator(const FrameSizes& sizes,
                                              std::size_t /*channels*/) const override {
        return std::make_unique<Subtractor>(sizes, speech_);
    }

private:
    Speech speech_;
};

}  // namespace

std::shared_ptr<const Method> make_subtraction_method(Speech speech) {
    return std::make_shared<Subtraction>(std::move(speech));
}

std::vector<Interval> speech_in_clean_signal(std::span<const float> powers) {
    const double threshold = kOracleThreshold * mean(powers);
    std::vector<Interval> speech;
    for (std::size_t i = 0; i < powers.size(); ++i) {
        if (powers[i] <= threshold) {
            continue;
        }
        const double start = static_cast<double>(i) / 100;
        if (i == 0 || powers[i - 1] <= threshold) {
            speech.push_back({.start = start});
        }
        speech.back().end = start + 0.01;
    }
    return speech;
}

}  // namespace leeward
