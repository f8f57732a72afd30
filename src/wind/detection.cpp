#include "wind/detection.h"

#include <numeric>

#include "dsp/decibels.h"

namespace leeward {

double Detection::windy_seconds() const {
    return std::transform_reduce(gusts.begin(), gusts.end(), 0.0, std::plus(),
                                 [](const Gust& gust) { return gust.time.end - gust.time.start; });
}

void WindMeter::push(const Stretch& stretch) {
    const std::size_t end = samples_ + stretch.input.columns;
    if (stretch.windy) {
        if (runs_.empty() || runs_.back().end < samples_) {
            runs_.push_back({samples_, end});
        }
        runs_.back().end = end;
        runs_.back().wind_energy += stretch.energies.wind;
    }
    energies_ += stretch.energies;
    samples_ = end;
}

Detection WindMeter::result() const {
    const auto power = [](double energy, std::size_t samples) {
        return energy / static_cast<double>(std::max<std::size_t>(samples, 1));
    };
    const auto level_db = [&](double wind_energy, std::size_t samples) {
        const double rest = power(energies_.rest, samples_) + 1e-16;
        return std::clamp(db_from_power(power(wind_energy, samples) / rest), -60.0, 60.0);
    };
    const auto seconds = [&](std::size_t samples) {
        return static_cast<double>(samples) / sample_rate_;
    };
    Detection detection{seconds(samples_), level_db(energies_.wind, samples_)};
    for (const auto& [first, end, wind_energy] : runs_) {
        detection.gusts.push_back(
            {{seconds(first), seconds(end)}, level_db(wind_energy, end - first)});
    }
    return detection;
}

}  // namespace leeward
