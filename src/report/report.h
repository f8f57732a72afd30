#pragma once

#include "media/resampler.h"
#include "report/overview.h"

namespace leeward::report {

/// Watches a recording being cleaned, and makes one HTML page of it. Its size does not grow with
/// the recording: the player has only the windiest stretches of a long one.
class Report {
public:
    explicit Report(StreamFormat format);

    void push(const Stretch& stretch);
    std::string finish(const std::string& name);

private:
    struct Excerpt {
        std::size_t first;
        Matrix audio;  ///< Input and output.
        double removed_energy;
    };

    void add(const Matrix& resampled);
    void offer_excerpt(std::size_t samples);

    Overview overview_;
    media::Resampler resampler_;
    AudioQueue waiting_{2};
    std::size_t offered_ = 0;  ///< Samples.
    std::vector<Excerpt> excerpts_;
};

}  // namespace leeward::report
