#pragma once

namespace leeward {

/// Finds a recorder's constant offset, which would otherwise pass for the loudest of rumbles.
class Offset {
public:
    /// The mean of the next stretch. All are about as long.
    void add(double value) noexcept {
        sum_ = kDecay * sum_ + value;
        squares_ = kDecay * squares_ + value * value;
        count_ = kDecay * count_ + 1;
    }

    /// 0 unless the stretches' means stand clear of their spread, as wind's never do for long.
    float value() const noexcept {
        const double offset = sum_ / count_;
        const double variance = squares_ / count_ - offset * offset;
        const bool is_clear = count_ > 2 && offset * offset * (count_ - 2) > kClear * variance;
        return is_clear ? static_cast<float>(offset) : 0;
    }

private:
    static constexpr double kDecay = 0.999;
    static constexpr double kClear = 36;  ///< Six standard errors, squared.

    double sum_ = 0;
    double squares_ = 0;
    double count_ = 0;
};

}  // namespace leeward
