#include "report/picture.h"

#include "dsp/decibels.h"
#include "dsp/kernels.h"
#include "dsp/levels.h"

namespace leeward::report {
namespace {

constexpr std::size_t kMostColumns = 2000;
constexpr double kRangeDb = 85;

}  // namespace

Picture::Picture(int sample_rate, double highest_hz)
    : stft_({.window_seconds = 0.064, .hops_per_window = 2, .highest_hz = highest_hz}, sample_rate),
      spectra_(RealFft::kMostFrames, stft_.sizes().bins),
      powers_(stft_.sizes().bins + 2),
      columns_(kMostColumns, kRows) {
    for (std::size_t row = 0; row <= kRows; ++row) {
        edges_.push_back(kLowestHz *
                         std::pow(highest_hz / kLowestHz, static_cast<double>(row) / kRows) /
                         stft_.sizes().bin_hz);
    }
    waiting_.push(Matrix(1, stft_.sizes().window / 2).view());
}

void Picture::push(std::span<const float> samples) {
    waiting_.push(as_row(samples));
    while (waiting_.size() >= spectra_.rows() * stft_.sizes().hop + stft_.sizes().overlap()) {
        add_frames(spectra_.rows());
    }
}

void Picture::finish() {
    while (waiting_.size() > stft_.sizes().hop) {
        add_frames(1);
    }
}

void Picture::add_frames(std::size_t count) {
    stft_.analyse(waiting_.view()[0], spectra_.view().row_range(0, count));
    waiting_.pop(count * stft_.sizes().hop);
    for (std::size_t t = 0; t < count; ++t) {
        add_frame(spectra_[t]);
    }
}

void Picture::add_frame(std::span<const std::complex<float>> spectrum) {
    if (frames_ == kMostColumns * frames_per_column_) {
        Matrix merged(kMostColumns, kRows);
        for (std::size_t column = 0; column < kMostColumns / 2; ++column) {
            std::ranges::transform(columns_[2 * column], columns_[2 * column + 1],
                                   merged[column].begin(),
                                   [](float a, float b) { return (a + b) / 2; });
        }
        columns_ = std::move(merged);
        frames_per_column_ *= 2;
    }
    const std::span<float> powers = powers_;
    kernels::squared_magnitudes(spectrum, powers);
    const std::span<float> column = columns_[frames_++ / frames_per_column_];
    for (std::size_t row = 0; row < kRows; ++row) {
        const auto first = static_cast<std::size_t>(edges_[row]);
        const auto end = static_cast<std::size_t>(edges_[row + 1]);
        const double power = end > first + 1 ? mean(powers.subspan(first, end - first))
                                             : std::lerp(powers[first], powers[first + 1],
                                                         edges_[row] - std::floor(edges_[row]));
        column[row] += static_cast<float>(power / static_cast<double>(frames_per_column_));
    }
}

float Picture::loudest() const { return peak(columns_.view()); }

std::string Picture::pixels(float top) const {
    std::string bytes;
    for (const float power :
         columns_.values().first(std::max<std::size_t>(frames_ / frames_per_column_, 1) * kRows)) {
        bytes += static_cast<char>(std::lround(
            255 * std::clamp(1 + db_from_power(power / (top + 1e-30)) / kRangeDb, 0.0, 1.0)));
    }
    return bytes;
}

}  // namespace leeward::report
