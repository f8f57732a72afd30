#include "wind/directions.h"

#include <algorithm>

namespace leeward {
namespace {

constexpr std::size_t kBandBins = 4;    // 100 Hz
constexpr std::size_t kMostBands = 20;  // above these, wind takes too little to move a sound
constexpr double kSumDecay = 0.985;     // a frame
constexpr double kBeyondChance = 10;    // variances; trust is full at twice this
constexpr double kTinySum = 1e-100;     // keeps the sums clear of zero and of denormal numbers

}  // namespace

void share_one_gain(ConstSpectra noisy, Spectra wind) noexcept {
    for (std::size_t bin = 0; bin < noisy.columns; ++bin) {
        float removed = 0;
        float power = 1e-30F;
        for (std::size_t c = 0; c < noisy.rows; ++c) {
            removed += (wind[c][bin] * std::conj(noisy[c][bin])).real();
            power += std::norm(noisy[c][bin]);
        }
        for (std::size_t c = 0; c < noisy.rows; ++c) {
            wind[c][bin] = std::clamp(removed / power, 0.0F, 1.0F) * noisy[c][bin];
        }
    }
}

Directions::Directions(std::size_t channels, std::size_t bins)
    : bands_(std::min(bins / kBandBins, kMostBands)),
      sums_(bands_ * channels, channels),
      cleaned_(channels, kBandBins) {}

void Directions::reset() noexcept { std::ranges::fill(sums_.values(), Sums()); }

void Directions::add(ConstSpectra noisy, ConstSpectra wind, View<Sums> sums) noexcept {
    for (std::size_t c = 0; c < noisy.rows; ++c) {
        std::ranges::transform(noisy[c], wind[c], cleaned_[c].begin(), std::minus());
    }
    for (std::size_t c = 0; c < noisy.rows; ++c) {
        for (std::size_t r = 0; r < noisy.rows; ++r) {
            Sums& sum = sums[c][r];
            const std::complex tiny(kTinySum, kTinySum);
            sum = {kSumDecay * sum.noisy + tiny, kSumDecay * sum.cleaned + tiny,
                   kSumDecay * kSumDecay * sum.chance + kTinySum};
            for (std::size_t bin = 0; bin < kBandBins; ++bin) {
                const std::complex<double> reference = std::conj(cleaned_[r][bin]);
                const std::complex<double> product =
                    std::complex<double>(noisy[c][bin]) * reference;
                sum.noisy += product;
                sum.cleaned += std::complex<double>(cleaned_[c][bin]) * reference;
                sum.chance += std::norm(product);
            }
        }
    }
}

void Directions::restore(Spectra wind, View<Sums> sums,
                         std::span<const std::uint8_t> open) noexcept {
    std::size_t r = 0;
    for (std::size_t c = 1; c < wind.rows; ++c) {
        r = sums[c][c].cleaned.real() > sums[r][r].cleaned.real() ? c : r;
    }
    for (std::size_t c = 0; c < wind.rows; ++c) {
        const Sums& sum = sums[c][r];
        const double trust = std::min(std::norm(sum.noisy) / sum.chance / kBeyondChance - 1, 1.0);
        if (c == r || open[c] == 0 || trust <= 0) {
            continue;
        }
        const std::complex<double> lacking =
            sum.noisy / sums[r][r].noisy - sum.cleaned / sums[r][r].cleaned.real();
        // The reference is the loudest, so no channel can lack more than all of it.
        const std::complex<float> gain(trust * lacking / std::max(std::abs(lacking), 1.0));
        for (std::size_t bin = 0; bin < kBandBins; ++bin) {
            wind[c][bin] -= gain * cleaned_[r][bin];
        }
    }
}

void Directions::keep(ConstSpectra noisy, Spectra wind,
                      std::span<const std::uint8_t> open) noexcept {
    for (std::size_t band = 0; band < bands_; ++band) {
        const View<Sums> sums = sums_.view().row_range(band * noisy.rows, noisy.rows);
        const Spectra part = wind.column_range(band * kBandBins, kBandBins);
        add(noisy.column_range(band * kBandBins, kBandBins), part, sums);
        restore(part, sums, open);
    }
}

}  // namespace leeward
