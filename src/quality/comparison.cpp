#include "quality/comparison.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "dsp/decibels.h"
#include "dsp/levels.h"

namespace leeward {
namespace {

double ratio_db(double wanted, double error) {
    constexpr double kLargestDb = 150;
    return wanted <= 0
               ? -kLargestDb
               : std::clamp(db_from_power(wanted / std::max(error, 0.0)), -kLargestDb, kLargestDb);
}

}  // namespace

void Comparison::add_segment(ConstMatrixView clean, ConstMatrixView processed) {
    std::vector<float> error(clean.columns);
    double error_energy = 0;
    for (std::size_t channel = 0; channel < clean.rows; ++channel) {
        std::ranges::transform(processed[channel], clean[channel], error.begin(), std::minus());
        error_energy += energy(error);
        correlation_ += dot(clean[channel], error);
    }
    const double clean_energy = energy(clean);
    clean_energy_ += clean_energy;
    error_energy_ += error_energy;
    if (clean_energy > 0) {
        segment_db_ += std::clamp(ratio_db(clean_energy, error_energy), -10.0, 35.0);
        ++segments_;
    }
}

Scores Comparison::scores() const {
    if (segments_ == 0) {
        throw std::runtime_error("is silent, so there is nothing to compare with");
    }
    // processed = (1 + excess) clean + distortion
    const double excess = correlation_ / clean_energy_;
    return {.snr = ratio_db(clean_energy_, error_energy_),
            .segmental_snr = segment_db_ / static_cast<double>(segments_),
            .si_sdr = ratio_db((1 + excess) * (1 + excess) * clean_energy_,
                               error_energy_ - excess * correlation_)};
}

}  // namespace leeward
