#include "adapters/web/audition.h"

#include "dsp/audio_queue.h"
#include "media/resampler.h"
#include "wind/methods/network.h"

namespace leeward::web {
namespace {

constexpr std::size_t kCentre = 2;  // in WAV's order

/// How much of a channel goes to a side.
float share_of(StreamFormat format, std::size_t channel, std::size_t side) {
    if (format.channels == 1 || format.layout == Layout::kAmbisonic) {
        return channel == 0 ? 1 : 0;
    }
    const std::size_t pairs = (format.channels + 1) / 2;
    const float share = 1 / std::sqrt(static_cast<float>(pairs));
    if (format.layout == Layout::kSurround && format.channels != 4 && channel == kCentre) {
        return share * std::sqrt(0.5F);
    }
    return channel % 2 == side ? share : 0;
}

Matrix in_stereo(StreamFormat format, const Stretch& stretch) {
    Matrix mixed(4, stretch.input.columns);
    for (std::size_t channel = 0; channel < format.channels; ++channel) {
        for (std::size_t side = 0; side < 2; ++side) {
            const float share = share_of(format, channel, side);
            for (std::size_t i = 0; i < mixed.columns(); ++i) {
                const float before = stretch.input[channel][i];
                mixed[side][i] += share * before;
                mixed[2 + side][i] += share * (before - stretch.output[channel][i]);
            }
        }
    }
    return mixed;
}

const std::shared_ptr<const Method>& network() {
    static const std::shared_ptr<const Method> method = make_network_method(false);
    return method;
}

}  // namespace

Cleaning Choices::cleaning(double origin) const {
    const auto moved = [origin](std::vector<Interval> times) {
        for (Interval& time : times) {
            time = {time.start - origin, time.end - origin};
        }
        return times;
    };
    return {.method = network(),
            .settings = {.strength = strength, .sensitivity = sensitivity},
            .marks = {only ? std::optional(moved(*only)) : std::nullopt, moved(keep)}};
}

Matrix audition(media::SeekingReader& reader, const Choices& choices, Interval time,
                int sample_rate) {
    // The network hears as much around the stretch as it does around a block of the whole file.
    const Blocking blocking = network()->blocking().value();
    const double origin = std::max(0.0, time.start - blocking.before_seconds);
    const Matrix audio = reader.read({origin, time.end + blocking.after_seconds});

    const StreamFormat format = reader.format();
    media::Resampler resampler(4, format.sample_rate, sample_rate);
    AudioQueue heard(4);
    const auto cleaner =
        make_cleaner(choices.cleaning(origin), format, [&](const Stretch& stretch) {
            heard.push(resampler.convert(in_stereo(format, stretch).view()).view());
        });
    cleaner->push(audio.view());
    cleaner->finish();
    heard.push(resampler.convert(Matrix(4, 0).view()).view());

    const auto available = [&](double seconds) {
        return std::min(static_cast<std::size_t>(std::lround(seconds * sample_rate)), heard.size());
    };
    heard.pop(available(time.start - origin));
    Matrix result(4, available(time.end - time.start));
    copy(heard.pop(result.columns()), result.view());
    return result;
}

}  // namespace leeward::web
