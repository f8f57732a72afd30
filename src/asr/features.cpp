#include "asr/features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "dsp/kernels.h"
#include "dsp/levels.h"

namespace leeward::asr {
namespace {

/// Under the logarithm, relative to the mean power in a filter. It is below any real room.
constexpr double kFloor = 1e-9;

/// The orthonormal DCT, padded to whole vectors.
Matrix make_cosines() {
    Matrix cosines(kMelBands, 16);
    for (std::size_t band = 0; band < kMelBands; ++band) {
        for (std::size_t i = 0; i < kCepstra; ++i) {
            const double angle =
                std::numbers::pi * static_cast<double>(i * (2 * band + 1)) / (2 * kMelBands);
            cosines[band][i] =
                static_cast<float>(std::sqrt((i == 0 ? 1.0 : 2.0) / kMelBands) * std::cos(angle));
        }
    }
    return cosines;
}

/// The slope of a line through five frames, with the ends repeated.
void regress(ConstMatrixView from, MatrixView to) {
    const auto row = [&](std::size_t shifted) {
        return from[std::clamp<std::size_t>(shifted, 2, from.rows + 1) - 2];
    };
    for (std::size_t t = 0; t < from.rows; ++t) {
        const std::array near{row(t), row(t + 1), row(t + 3), row(t + 4)};
        for (std::size_t i = 0; i < kCepstra; ++i) {
            to[t][i] = 0.1F * (near[2][i] - near[1][i]) + 0.2F * (near[3][i] - near[0][i]);
        }
    }
}

}  // namespace

Matrix cepstral_features(ConstMatrixView mel) {
    const std::size_t frames = mel.columns;
    double level = 1e-30;
    for (std::size_t band = 0; band < kMelBands; ++band) {
        level += mean(mel[band]) / kMelBands;
    }
    Matrix logs(kMelBands, frames, Unset());
    for (std::size_t band = 0; band < kMelBands; ++band) {
        std::ranges::transform(mel[band], logs[band].begin(),
                               [scale = static_cast<float>(1 / level)](float power) {
                                   return power * scale + static_cast<float>(kFloor);
                               });
    }
    kernels::logarithm(logs.values());
    static const Matrix cosines = make_cosines();
    Matrix cepstra(frames, cosines.columns(), Unset());
    kernels::multiply_transposed(logs.view(), cosines.view(), cepstra.view());

    // Digital silence says nothing of the microphone, and would drag the mean far down.
    const double silent = std::sqrt(kMelBands) * std::log(2 * kFloor);
    std::array<double, kCepstra> sums{};
    double heard = 1e-9;
    for (std::size_t t = 0; t < frames; ++t) {
        if (cepstra[t][0] > silent) {
            std::ranges::transform(sums, cepstra[t], sums.begin(), std::plus());
            ++heard;
        }
    }
    Matrix features(frames, kFeatures, Unset());
    for (std::size_t t = 0; t < frames; ++t) {
        for (std::size_t i = 0; i < kCepstra; ++i) {
            features[t][i] = cepstra[t][i] - static_cast<float>(sums[i] * (1 / heard));
        }
    }
    const auto part = [&](std::size_t order) {
        return features.view().column_range(order * kCepstra, kCepstra);
    };
    regress(part(0), part(1));
    regress(part(1), part(2));
    return features;
}

void map_to_features(ConstMatrixView frames, ConstMatrixView map, std::span<const float> offset,
                     MatrixView to) {
    // Two runs of whole vectors that overlap, since a lone column costs as much as a vector.
    for (const auto& [first, count] :
         {std::pair<std::size_t, std::size_t>(0, 32), {kFeatures - 8, 8}}) {
        kernels::multiply(frames, map.column_range(first, count), to.column_range(first, count),
                          {offset.empty() ? nullptr : &offset[first], to.rows, count, 0});
    }
}

}  // namespace leeward::asr
