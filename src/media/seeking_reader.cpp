#include "media/seeking_reader.h"

#include "dsp/audio_queue.h"

namespace leeward::media {
namespace {

/// A lossy frame needs some of those before it: in MP3, up to 511 bytes back.
constexpr double kRunUpSeconds = 0.6;

}  // namespace

SeekingReader::SeekingReader(const Path& path) : path_(path) {
    open();
    Decoder decoder(*input_, stream());
    format_ = decoder.format();
    for (Packet packet; decoder.timing().anchors.empty() && (packet = input_->read());) {
        decoder.decode(packet.get(), [](ConstMatrixView /*audio*/) {});
    }
    if (!decoder.timing().anchors.empty()) {
        start_seconds_ = decoder.timing().anchors[0].offset_seconds;
    }
}

void SeekingReader::open() {
    input_.emplace(path_);
    input_->keep_only(stream().index);
}

double SeekingReader::seconds() const {
    return static_cast<double>(std::max<std::int64_t>(stream().duration, 0)) *
           av_q2d(stream().time_base);
}

Matrix SeekingReader::read(Interval time) {
    if (time.start <= kRunUpSeconds) {
        open();  // only a fresh demuxer is sure to tell of the samples that the start hides
    } else {
        input_->seek(stream(), start_seconds_ + time.start - kRunUpSeconds);
    }
    const auto in_samples = [&](double seconds) {
        return std::llround(seconds * format_.sample_rate);
    };
    const auto wanted = static_cast<std::size_t>(in_samples(time.end) - in_samples(time.start));
    Decoder decoder(*input_, stream());
    AudioQueue kept(format_.channels);
    const auto keep = [&](ConstMatrixView audio) {
        const std::int64_t end =
            in_samples(decoder.timing().anchors[0].offset_seconds - start_seconds_) +
            decoder.samples();
        const auto count = static_cast<std::size_t>(std::clamp<std::int64_t>(
            end - in_samples(time.start), 0, static_cast<std::int64_t>(audio.columns)));
        kept.push(audio.column_range(audio.columns - count, count));
    };
    for (Packet packet; kept.size() < wanted && (packet = input_->read());) {
        decoder.decode(packet.get(), keep);
    }
    Matrix audio(format_.channels, std::min(wanted, kept.size()));
    copy(kept.pop(audio.columns()), audio.view());
    return audio;
}

}  // namespace leeward::media
