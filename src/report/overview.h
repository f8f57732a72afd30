#pragma once

#include <nlohmann/json.hpp>

#include "media/base64.h"
#include "report/picture.h"
#include "wind/detection.h"

namespace leeward::report {

/// The mean of the channels: of the input in row 0, and of the output in row 1.
inline Matrix in_mono(const Stretch& stretch) {
    Matrix mono(2, stretch.input.columns);
    const auto add_share = [share = 1 / static_cast<float>(stretch.input.rows)](
                               float sum, float x) { return sum + share * x; };
    for (std::size_t channel = 0; channel < stretch.input.rows; ++channel) {
        std::ranges::transform(mono[0], stretch.input[channel], mono[0].begin(), add_share);
        std::ranges::transform(mono[1], stretch.output[channel], mono[1].begin(), add_share);
    }
    return mono;
}

/// Gathers what the viewer in page.html draws of a track: spectrograms before and after, and gusts.
class Overview {
public:
    explicit Overview(int sample_rate)
        : highest_hz_(std::min(sample_rate / 2.0, kHighestHz)),
          meter_(sample_rate),
          before_(sample_rate, highest_hz_),
          after_(sample_rate, highest_hz_) {}

    void push(const Stretch& stretch) {
        meter_.push(stretch);
        const Matrix mono = in_mono(stretch);
        before_.push(mono[0]);
        after_.push(mono[1]);
    }

    void finish() {
        before_.finish();
        after_.finish();
    }

    /// The argument of Viewer.draw, for the audio so far.
    nlohmann::json data() const {
        Detection found = meter_.result();
        const float top = before_.loudest();
        nlohmann::json data{{"seconds", found.seconds},
                            {"windySeconds", found.windy_seconds()},
                            {"rows", Picture::kRows},
                            {"lowestHz", Picture::kLowestHz},
                            {"highestHz", highest_hz_},
                            {"before", media::base64(before_.pixels(top))},
                            {"after", media::base64(after_.pixels(top))},
                            {"gusts", nlohmann::json::array()}};
        std::ranges::stable_sort(found.gusts, std::greater(), &Detection::Gust::level_db);
        found.gusts.resize(std::min(found.gusts.size(), kMostGusts));
        for (const auto& [time, level_db] : found.gusts) {
            data["gusts"].push_back({time.start, time.end, std::lround(level_db)});
        }
        return data;
    }

private:
    static constexpr double kHighestHz = 16000;
    static constexpr std::size_t kMostGusts = 5000;

    double highest_hz_;
    WindMeter meter_;
    Picture before_;
    Picture after_;
};

}  // namespace leeward::report
