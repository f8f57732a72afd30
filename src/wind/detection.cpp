#include "wind/detection.h"

#include <numeric>

#include "dsp/decibels.h"

namespace leeward {
namespace {

constexpr int kFramesPerSecond = 10;
constexpr float kAudibleHz = 80;
constexpr double kWindyDb = -15;
constexpr std::size_t kLongestLull = 3;  // frames
constexpr std::size_t kShortestGust = 2;

TwoPole audible_filter(int sample_rate) {
    TwoPole filter;
    filter.tune(kAudibleHz / static_cast<float>(sample_rate), 0.7F);
    return filter;
}

}  // namespace

double Detection::windy_seconds() const {
    return std::transform_reduce(gusts.begin(), gusts.end(), 0.0, std::plus(),
                                 [](const Gust& gust) { return gust.time.end - gust.time.start; });
}

WindMeter::WindMeter(StreamFormat format)
    : sample_rate_(format.sample_rate),
      frame_(static_cast<std::size_t>(format.sample_rate / kFramesPerSecond)),
      wind_filters_(format.channels, audible_filter(format.sample_rate)),
      rest_filters_(wind_filters_) {}

void WindMeter::push(ConstMatrixView input, ConstMatrixView cleaned) {
    constexpr float kAboveDenormals = 1e-15F;
    for (std::size_t first = 0, count = 0; first < input.columns;
         first += count, samples_ += count) {
        count = std::min(frame_ - samples_ % frame_, input.columns - first);
        wind_energies_.resize(samples_ / frame_ + 1);
        for (std::size_t channel = 0; channel < input.rows; ++channel) {
            TwoPole wind_filter = wind_filters_[channel];
            TwoPole rest_filter = rest_filters_[channel];
            double wind_energy = 0;
            double rest_energy = 0;
            for (std::size_t i = first; i < first + count; ++i) {
                const double wind =
                    wind_filter(input[channel][i] - cleaned[channel][i] + kAboveDenormals).high;
                const double rest = rest_filter(cleaned[channel][i] + kAboveDenormals).high;
                wind_energy += wind * wind;
                rest_energy += rest * rest;
            }
            wind_filters_[channel] = wind_filter;
            rest_filters_[channel] = rest_filter;
            wind_energies_.back() += wind_energy;
            rest_energy_ += rest_energy;
        }
    }
}

Detection WindMeter::result() const {
    const std::size_t frames = wind_energies_.size();
    const double rest =
        rest_energy_ / static_cast<double>(std::max<std::size_t>(frames, 1)) + 1e-16;
    const auto level_db = [&](std::size_t first, std::size_t end) {
        const double wind = std::reduce(wind_energies_.data() + first, wind_energies_.data() + end);
        return std::clamp(
            db_from_power(wind / static_cast<double>(std::max<std::size_t>(end - first, 1)) / rest),
            -60.0, 60.0);
    };
    const auto seconds = [&](std::size_t frame) {
        return static_cast<double>(std::min(frame * frame_, samples_)) / sample_rate_;
    };
    Detection detection{seconds(frames), level_db(0, frames)};
    for (std::size_t first = 0; first < frames;) {
        std::size_t end = first;
        for (std::size_t t = first; t < frames && t <= end + (end > first ? kLongestLull : 0);
             ++t) {
            end = level_db(t, t + 1) > kWindyDb ? t + 1 : end;
        }
        if (end - first >= kShortestGust) {
            detection.gusts.push_back({{seconds(first), seconds(end)}, level_db(first, end)});
        }
        first = end + 1;
    }
    return detection;
}

}  // namespace leeward
