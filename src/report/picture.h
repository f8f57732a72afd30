#pragma once

#include <string>

#include "dsp/audio_queue.h"
#include "dsp/stft.h"

namespace leeward::report {

/// A spectrogram on a logarithmic frequency axis, which merges its columns as the audio grows.
class Picture {
public:
    static constexpr std::size_t kRows = 200;
    static constexpr double kLowestHz = 30;

    Picture(int sample_rate, double highest_hz);

    void push(std::span<const float> samples);
    /// Takes in the samples that wait for more.
    void finish();
    float loudest() const;
    /// A byte for each row of each column, from the bottom up. 255 is `top`, and 0 is 85 dB less.
    std::string pixels(float top) const;

private:
    void add_frames(std::size_t count);
    void add_frame(std::span<const std::complex<float>> spectrum);

    Stft stft_;
    Spectrogram spectra_;        ///< The FFT takes several frames in the time of one.
    std::vector<float> powers_;  ///< Of one frame, and then zeros for the top row to reach.
    std::vector<double> edges_;  ///< Of the rows, in bins.
    AudioQueue waiting_{1};
    Matrix columns_;  ///< Mean powers.
    std::size_t frames_ = 0;
    std::size_t frames_per_column_ = 1;
};

}  // namespace leeward::report
