#include "wind/methods/wiener.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dsp/decibels.h"
#include "dsp/kernels.h"
#include "dsp/levels.h"

namespace leeward {
namespace {

/// The equations are for 16-bit samples, where 1 is a negligible power. Each block is brought to
/// this mean power in a bin, that of speech at an ordinary level, so that its own does not matter.
constexpr double kMeanPower = 1e8;
constexpr std::size_t kFirstNoiseFrames = 15;
constexpr std::size_t kDelayFrames = 2;
constexpr double kSpeechBandHz = 4000;
constexpr float kSilentPower = 1e-3F;
constexpr double kSmoothingHz = 312.5;  // to each side

class WienerEstimator final : public Estimator {
public:
    explicit WienerEstimator(const FrameSizes& sizes)
        : low_bins_(
              std::min(sizes.bins, static_cast<std::size_t>(kSpeechBandHz / sizes.bin_hz) + 1)),
          reach_(static_cast<std::size_t>(std::lround(kSmoothingHz / sizes.bin_hz))) {}

    void estimate(const Estimate& estimate) override {
        const ConstSpectra noisy = estimate.noisy;
        const Spectra wind = estimate.wind;
        Matrix power(noisy.rows, noisy.columns);
        for (std::size_t t = 0; t < noisy.rows; ++t) {
            kernels::squared_magnitudes(noisy[t], power[t]);
        }
        const double level = mean(power.values());
        if (level < 1e-25) {
            return;
        }
        std::ranges::for_each(power.values(), [scale = static_cast<float>(kMeanPower / level)](
                                                  float& x) { x = x * scale + kSilentPower; });
        const Matrix noise = track_noise(power);
        const Matrix filters = instant_filters(power, noise);
        std::vector<float> slow(filters[0].begin(), filters[0].end());
        std::vector<float> gains(noisy.columns);
        for (std::size_t ahead = 0; ahead < noisy.rows + kDelayFrames; ++ahead) {
            std::ranges::transform(slow, filters[std::min(ahead, noisy.rows - 1)], slow.begin(),
                                   [](float s, float h) { return 0.9F * s + 0.1F * h; });
            if (ahead < kDelayFrames) {
                continue;
            }
            const std::size_t t = ahead - kDelayFrames;
            std::ranges::transform(slow, filters[t], gains.begin(),
                                   [](float s, float h) { return s * (h + 1 - s); });
            for (std::size_t k = 0; k < noisy.columns; ++k) {
                const float kept = std::max(smoothed(gains, k), 0.001F * noise[t][k] / power[t][k]);
                wind[t][k] = noisy[t][k] * (1 - std::sqrt(std::min(kept, 1.0F)));
            }
        }
    }

private:
    float low_sum(std::span<const float> bins) const {
        return std::reduce(bins.data(), bins.data() + low_bins_);
    }

    /// A running mean of log(1 + X), which stops while the frame is twice the noise.
    Matrix track_noise(const Matrix& power) const {
        Matrix noise = power;
        std::ranges::for_each(noise.values(), [](float& x) { ++x; });
        kernels::logarithm(noise.values());
        std::vector<float> log_noise(power.columns());
        std::size_t start = 0;  // digital silence says nothing of the noise that follows
        for (; start < power.rows() && std::ranges::max(power[start]) <= kSilentPower; ++start) {
            std::ranges::fill(noise[start], 1.0F);
        }
        for (std::size_t t = start; t < power.rows(); ++t) {
            const bool is_first = t - start < kFirstNoiseFrames;
            if (!is_first && low_sum(power[t]) >= 2 * low_sum(noise[t - 1])) {
                std::ranges::copy(noise[t - 1], noise[t].begin());
                continue;
            }
            const float rate = is_first ? 1 / static_cast<float>(t - start + 1) : 0.01F;
            for (std::size_t k = 0; k < power.columns(); ++k) {
                noise[t][k] = std::exp(log_noise[k] += rate * (noise[t][k] - log_noise[k]));
            }
        }
        return noise;
    }

    /// H = max(1 - gamma N / X, 0.01)^2, where gamma falls from 3.125 to 1.25 as the SNR rises to
    /// 20 dB.
    Matrix instant_filters(const Matrix& power, const Matrix& noise) const {
        Matrix filters(power.rows(), power.columns());
        for (std::size_t t = 0; t < power.rows(); ++t) {
            const double snr_db =
                std::clamp(db_from_power(low_sum(power[t]) / low_sum(noise[t])), 0.0, 20.0);
            const auto gamma = static_cast<float>(3.125 - 1.875 * snr_db / 20);
            std::ranges::transform(power[t], noise[t], filters[t].begin(), [=](float x, float n) {
                const float root = std::max(1 - gamma * n / x, 0.01F);
                return root * root;
            });
        }
        return filters;
    }

    float smoothed(std::span<const float> gains, std::size_t bin) const {
        if (bin >= low_bins_) {
            return gains[bin];
        }
        const std::size_t first = bin - std::min(bin, reach_);
        return static_cast<float>(
            mean(gains.subspan(first, std::min(bin + reach_ + 1, low_bins_) - first)));
    }

    std::size_t low_bins_;
    std::size_t reach_;
};

class Wiener final : public Method {
public:
    Framing framing() const override {
        return {.window = Window::kHamming, .window_seconds = 0.02, .hops_per_window = 2};
    }

    // The noise estimate starts afresh in each block, and has the context before it to settle.
    std::optional<Blocking> blocking() const override {
        return Blocking{
            .block_seconds = 16, .before_seconds = 5, .after_seconds = 0.3, .fade_seconds = 0.2};
    }

    std::unique_ptr<Estimator> make_estimator(const FrameSizes& sizes,
                                              std::size_t /*channels*/) const override {
        return std::make_unique<WienerEstimator>(sizes);
    }
};

}  // namespace

std::shared_ptr<const Method> make_wiener_method() { return std::make_shared<Wiener>(); }

}  // namespace leeward
