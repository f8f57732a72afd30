#pragma once

#include "dsp/matrix.h"

namespace leeward {

/// In dB, within plus and minus 150.
struct Scores {
    double snr = 0;
    double segmental_snr =
        0;              ///< The mean over segments that are not silent, each held to -10..35.
    double si_sdr = 0;  ///< The SNR against the best scaling of the clean signal.
};

/// Compares two signals a segment at a time.
class Comparison {
public:
    static constexpr double kSegmentSeconds = 0.032;

    /// Both are (channels, samples).
    void add_segment(ConstMatrixView clean, ConstMatrixView processed);
    /// Throws std::runtime_error if the clean signal was silent.
    Scores scores() const;

private:
    double clean_energy_ = 0;
    double error_energy_ = 0;
    double correlation_ = 0;  ///< Of the clean signal with the error.
    double segment_db_ = 0;
    std::size_t segments_ = 0;
};

}  // namespace leeward
