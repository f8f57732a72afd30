#pragma once

// The paper's analysis: pre-emphasis of 0.97, 25 ms Hamming windows every 10 ms, and 26 mel filters
// over 0 to 8 kHz.

#include <span>

#include "dsp/matrix.h"

namespace leeward::asr {

constexpr int kSampleRate = 16000;
constexpr std::size_t kFrameHop = 160;
constexpr double kFrameSeconds = 0.01;
constexpr std::size_t kMelBands = 26;

/// Frame t is centred on the samples from t to t + 1 hops.
inline std::size_t frame_count(std::size_t samples) { return samples / kFrameHop; }

/// (kMelBands, frames): the power in each filter.
Matrix mel_powers(std::span<const float> samples);

/// The mean power above 300 Hz, where wind and rumble are weak. The scale is arbitrary.
double mean_power(ConstMatrixView mel);

/// The same measure of the speech alone, while it sounds: steady noise and pauses are left out.
double speech_power(ConstMatrixView mel);

}  // namespace leeward::asr
