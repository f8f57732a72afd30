#pragma once

#include <vector>

#include "dsp/matrix.h"

namespace leeward {

/// Sums a recording's channels, block by block. One that is wired the wrong way round is turned
/// over first, or it would cancel the others.
class Downmix {
public:
    /// Valid until the next call.
    std::span<const float> of(ConstMatrixView audio) { return sum(audio, true); }
    /// Of another version of the last block, with the same channels turned over.
    std::span<const float> likewise(ConstMatrixView audio) { return sum(audio, false); }

private:
    std::span<const float> sum(ConstMatrixView audio, bool learns) {
        channels_.resize(audio.rows);
        sum_.assign(audio[0].begin(), audio[0].end());
        for (std::size_t row = 1; row < audio.rows; ++row) {
            const std::span<const float> x = audio[row];
            const float sign = learns ? channels_[row].sign_beside(sum_, x) : channels_[row].sign;
            for (std::size_t i = 0; i < x.size(); ++i) {
                sum_[i] += sign * x[i];
            }
        }
        return sum_;
    }

    /// From the correlation so far of the first differences, in which wind and an offset count
    /// little.
    struct Polarity {
        float sign_beside(std::span<const float> others, std::span<const float> x) {
            for (std::size_t i = 1; i < x.size(); ++i) {
                const double a = others[i] - others[i - 1];
                const double b = x[i] - x[i - 1];
                cross += a * b;
                energy += (a * a + b * b) / 2;
            }
            if (sign * cross < -kLeastCorrelation * energy) {
                sign = -sign;
            }
            return sign;
        }

        static constexpr double kLeastCorrelation = 0.2;
        double cross = 0;
        double energy = 0;
        float sign = 1;
    };

    std::vector<Polarity> channels_;
    std::vector<float> sum_;
};

}  // namespace leeward
