#include "report/report.h"

#include <tbb/parallel_for.h>

#include "dsp/levels.h"
#include "media/base64.h"
#include "media/mp3_clip.h"
#include "models/embedded.h"

namespace leeward::report {
namespace {

constexpr int kPreviewRate = 32000;
constexpr std::size_t kExcerptSamples = std::size_t{10} * kPreviewRate;
constexpr std::size_t kMostExcerpts = 9;
constexpr std::string_view kPlaceholder = "REPORT_DATA";

/// The weights of the input and the output.
using Blend = std::array<float, 2>;
constexpr std::array kTracks{Blend{1, 0}, Blend{0, 1}, Blend{1, -1}};

std::vector<float> blended(const Matrix& audio, Blend blend, float gain) {
    std::vector<float> samples(audio.columns());
    std::ranges::transform(audio[0], audio[1], samples.begin(),
                           [=](float x, float y) { return gain * (blend[0] * x + blend[1] * y); });
    return samples;
}

}  // namespace

Report::Report(StreamFormat format)
    : overview_(format.sample_rate), resampler_(2, format.sample_rate, kPreviewRate) {}

void Report::push(const Stretch& stretch) {
    add(resampler_.convert(overview_.push(stretch).view()));
}

void Report::add(const Matrix& resampled) {
    for (waiting_.push(resampled.view()); waiting_.size() >= kExcerptSamples;) {
        offer_excerpt(kExcerptSamples);
    }
}

void Report::offer_excerpt(std::size_t samples) {
    Matrix audio(2, samples);
    copy(waiting_.pop(samples), audio.view());
    const double removed_energy = energy(audio[0]) + energy(audio[1]) - 2 * dot(audio[0], audio[1]);
    excerpts_.push_back({offered_, std::move(audio), removed_energy});
    offered_ += samples;
    if (excerpts_.size() > kMostExcerpts) {
        excerpts_.erase(std::ranges::min_element(excerpts_, {}, &Excerpt::removed_energy));
    }
}

std::string Report::finish(const std::string& name) {
    using Json = nlohmann::json;
    add(resampler_.convert(Matrix(2, 0).view()));
    if (waiting_.size() > 0) {
        offer_excerpt(waiting_.size());
    }
    overview_.finish();
    Json data = overview_.data();
    data["name"] = name;
    data["excerpts"] = Json::array();
    float loudest = 1e-9F;
    for (const Excerpt& excerpt : excerpts_) {
        data["excerpts"].push_back({static_cast<double>(excerpt.first) / kPreviewRate,
                                    static_cast<double>(excerpt.audio.columns()) / kPreviewRate});
        for (const Blend blend : kTracks) {
            loudest = std::max(loudest, peak(as_row(blended(excerpt.audio, blend, 1))));
        }
    }
    std::array<std::string, kTracks.size()> tracks;
    tbb::parallel_for(std::size_t{0}, tracks.size(), [&](std::size_t track) {
        std::vector<float> samples;
        samples.reserve(std::min(offered_, kMostExcerpts * kExcerptSamples));
        for (const Excerpt& excerpt : excerpts_) {
            std::ranges::copy(
                blended(excerpt.audio, kTracks.at(track), std::min(1.0F, 0.95F / loudest)),
                std::back_inserter(samples));
        }
        tracks.at(track) = media::base64(media::encode_mp3(samples, kPreviewRate));
    });
    data["tracks"] = std::move(tracks);
    // Without a bare <, nothing in a name can end the script element that holds it.
    std::string escaped;
    for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
        c == '<' ? escaped += "\\u003c" : escaped += c;
    }
    std::string page(models::report_page());
    return page.replace(page.find(kPlaceholder), kPlaceholder.size(), escaped);
}

}  // namespace leeward::report
