#pragma once

// Masking noise (Morales, Gu and Gao, 2007): the same known noise is added in training and in use.

#include <functional>
#include <optional>

#include "asr/features.h"
#include "noise/sources.h"

namespace leeward::asr {

constexpr std::size_t kMaskSeconds = 20;

struct Mask {
    Clip noise;    ///< At kSampleRate. It is looped.
    double power;  ///< Its mean_power.
    float snr_db;  ///< Of the speech_power over it.
};

/// At most kMaskSeconds of `noise`, rounded to the 16 bits that a model keeps. Throws if it is
/// silent or shorter than a frame.
Mask make_mask(std::span<const float> noise, float snr_db);

/// Takes the wind out of audio at kSampleRate. Threads may share it.
using WindRemover = std::function<Matrix(std::span<const float> samples)>;

/// Adds the stretch of the mask that `seed` picks to each row of `audio`, at its level below the
/// speech whose mel powers are given.
void add_mask(const Mask& mask, ConstMatrixView speech_mel, std::uint64_t seed, MatrixView audio);

/// What a recogniser does to audio before it takes features, in this order.
struct Treatment {
    bool removes_wind = false;
    std::optional<Mask> mask;
};

/// The features of treated audio: one set for each draw of the mask, or just one without a mask.
/// `mel` is the audio's own, which callers have at hand.
std::vector<Matrix> treated_features(const Treatment& treatment, const WindRemover& remove_wind,
                                     std::span<const float> samples, ConstMatrixView mel,
                                     std::uint64_t seed, std::size_t draws);

}  // namespace leeward::asr
