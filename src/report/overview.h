#pragma once

#include <nlohmann/json.hpp>

#include "dsp/downmix.h"
#include "media/base64.h"
#include "report/picture.h"
#include "wind/detection.h"

namespace leeward::report {

/// Gathers what the viewer in page.html draws of a track: spectrograms before and after, and gusts.
class Overview {
public:
    explicit Overview(int sample_rate)
        : highest_hz_(std::min(sample_rate / 2.0, kHighestHz)),
          meter_(sample_rate),
          before_(sample_rate, highest_hz_),
          after_(sample_rate, highest_hz_) {}

    /// Returns the mean of the channels: of the input in row 0, and of the output in row 1.
    Matrix push(const Stretch& stretch) {
        meter_.push(stretch);
        Matrix mono(2, stretch.input.columns);
        const auto mean = [&](float sum) { return sum / static_cast<float>(stretch.input.rows); };
        std::ranges::transform(downmix_.of(stretch.input), mono[0].begin(), mean);
        std::ranges::transform(downmix_.likewise(stretch.output), mono[1].begin(), mean);
        before_.push(mono[0]);
        after_.push(mono[1]);
        return mono;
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
    Downmix downmix_;
    Picture before_;
    Picture after_;
};

}  // namespace leeward::report
