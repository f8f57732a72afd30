#include "media/encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "media/encoder_settings.h"

namespace leeward::media {
namespace {

constexpr int kFreeFrameSamples = 4096;
/// A smaller jump of the clock may be only the rounding of its timestamps.
constexpr double kJumpSeconds = 0.0015;

/// Its decoders skip twice the priming that its encoder gives, and add a frame at the end.
bool is_wma(AVCodecID codec) { return codec == AV_CODEC_ID_WMAV1 || codec == AV_CODEC_ID_WMAV2; }

}  // namespace

Encoder::Encoder(const Decoder& source, Target target, Sink sink)
    : source_(source),
      target_(std::move(target)),
      sink_(std::move(sink)),
      codec_(configure_encoder(source, target_.codec, target_.path)) {
    if (target_.global_header) {
        codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    if (is_odd_flac(*codec_)) {
        odd_flac_ = std::make_unique<FlacEncoder>(*codec_, target_.path);
    } else {
        check(avcodec_open2(codec_.get(), codec_->codec, nullptr), target_.path,
              fmt::format("this audio cannot be encoded as {}; choose another format, as in -o "
                          "NAME.wav",
                          avcodec_get_name(target_.codec)));
    }
    // Ambisonics is coded as channels with no places are. Only this byte tells them apart.
    if (target_.codec == AV_CODEC_ID_OPUS && opus_family(*source.stream().codecpar) == 2) {
        codec_->extradata[kOpusFamilyByte] = 2;
    }
    if (target_.codec == AV_CODEC_ID_VORBIS) {
        vorbis_parser_ = own(av_vorbis_parse_init(codec_->extradata, codec_->extradata_size));
    }
    integer_bits_ = integer_depth(*codec_);
    converter_ = make_converter(
        source.format().channels, is_exact() ? AV_SAMPLE_FMT_DBL : AV_SAMPLE_FMT_FLTP,
        source.format().sample_rate, codec_->sample_fmt, codec_->sample_rate, target_.path);
    fifo_ = own(
        av_audio_fifo_alloc(codec_->sample_fmt, codec_->ch_layout.nb_channels, kFreeFrameSamples));
}

std::string_view Encoder::config() const {
    return {reinterpret_cast<const char*>(codec_->extradata),
            static_cast<std::size_t>(codec_->extradata_size)};
}

void Encoder::line_up_priming() {
    const int priming = codec_->initial_padding;
    const int frame = codec_->frame_size;
    if (std::exchange(started_, true) || priming == 0) {
        return;
    }
    const std::int64_t skipped = source_.timing().priming;
    const bool same_codec = source_.codec().codec_id == target_.codec;
    if (is_wma(target_.codec)) {
        position_ = -priming;
        queue_silence(priming);
    } else if (target_.priming == Priming::kEditList && clock_offset(0) <= 0) {
        // Matching the source's skip puts the frames on its grid, and so as many samples come out.
        const auto lead = static_cast<int>(
            same_codec && frame > 0 ? ((skipped - priming) % frame + frame) % frame : 0);
        position_ = -lead;
        queue_silence(lead);
    } else if (target_.priming != Priming::kSkipped && same_codec &&
               skipped == source_.hidden_samples()) {
        // AAC's priming is one whole packet, which can go. Other codecs lose samples instead:
        // those that the source's decoder had to start on.
        drops_priming_packet_ = target_.codec == AV_CODEC_ID_AAC && priming == frame;
        position_ = end_ = to_drop_ = drops_priming_packet_ ? 0 : priming;
    }
}

/// In samples. Positions must not go back.
std::int64_t Encoder::clock_offset(std::int64_t position) {
    if (!target_.clock_tolerance_seconds) {
        return 0;
    }
    const auto& anchors = source_.timing().anchors;
    const double now = (static_cast<double>(position) + 0.5) / codec_->sample_rate;
    for (; next_anchor_ < anchors.size() &&
           (next_anchor_ == 0 || anchors[next_anchor_].audio_seconds <= now);
         ++next_anchor_) {
        const double offset = anchors[next_anchor_].offset_seconds;
        if (next_anchor_ == 0 ||
            std::abs(offset - offset_seconds_) > *target_.clock_tolerance_seconds) {
            offset_seconds_ = offset;
        }
    }
    return std::llround(offset_seconds_ * codec_->sample_rate);
}

Owned<AVFrame> Encoder::make_frame(int samples) const {
    Owned<AVFrame> frame = own(av_frame_alloc());
    frame->format = codec_->sample_fmt;
    frame->sample_rate = codec_->sample_rate;
    frame->nb_samples = samples;
    check(av_channel_layout_copy(&frame->ch_layout, &codec_->ch_layout), target_.path,
          "cannot be written");
    check(av_frame_get_buffer(frame.get(), 0), target_.path, "cannot be written");
    return frame;
}

/// Null drains the resampler.
void Encoder::queue(const std::uint8_t** planes, int samples) {
    const Owned<AVFrame> frame = make_frame(swr_get_out_samples(converter_.get(), samples) + 1);
    const int count = check(
        swr_convert(converter_.get(), frame->extended_data, frame->nb_samples, planes, samples),
        target_.path, "its samples cannot be converted");
    check(av_audio_fifo_write(fifo_.get(), reinterpret_cast<void**>(frame->extended_data), count),
          target_.path, "cannot be written");
    const int dropped = std::min(to_drop_, av_audio_fifo_size(fifo_.get()));
    av_audio_fifo_drain(fifo_.get(), dropped);
    to_drop_ -= dropped;
    end_ += count - dropped;
    send_frames(false);
}

void Encoder::queue_silence(int samples) {
    const Owned<AVFrame> frame = make_frame(samples + 1);
    av_samples_set_silence(frame->extended_data, 0, samples, codec_->ch_layout.nb_channels,
                           codec_->sample_fmt);
    check(av_audio_fifo_write(fifo_.get(), reinterpret_cast<void**>(frame->extended_data), samples),
          target_.path, "cannot be written");
}

void Encoder::encode(ConstMatrixView audio) {
    line_up_priming();
    std::array<const std::uint8_t*, StreamFormat::kMostChannels> planes{};
    for (std::size_t first = 0; first < audio.columns; first += kFreeFrameSamples) {
        for (std::size_t channel = 0; channel < audio.rows; ++channel) {
            planes.at(channel) = reinterpret_cast<const std::uint8_t*>(&audio[channel][first]);
        }
        queue(planes.data(),
              static_cast<int>(std::min<std::size_t>(kFreeFrameSamples, audio.columns - first)));
    }
}

void Encoder::encode(std::span<const double> interleaved) {
    line_up_priming();
    const std::size_t channels = source_.format().channels;
    std::array<const std::uint8_t*, StreamFormat::kMostChannels> planes{};
    while (!interleaved.empty()) {
        const std::size_t values = std::min(kFreeFrameSamples * channels, interleaved.size());
        planes[0] = reinterpret_cast<const std::uint8_t*>(interleaved.data());
        queue(planes.data(), static_cast<int>(values / channels));
        interleaved = interleaved.subspan(values);
    }
}

void Encoder::finish() {
    queue(nullptr, 0);
    if ((codec_->codec->capabilities & AV_CODEC_CAP_DELAY) == 0 && !is_wma(target_.codec)) {
        queue_silence(codec_->initial_padding);  // it gives up what it holds only for more
    }
    send_frames(true);
    send(nullptr);
    if (std::ssize(final_config_) == codec_->extradata_size) {
        std::ranges::copy(final_config_, codec_->extradata);
    }
}

/// Where the codec leaves the size free, a packet ends at each jump of the clock.
int Encoder::next_frame_size() const {
    if (codec_->frame_size > 0) {
        return codec_->frame_size;
    }
    const auto& anchors = source_.timing().anchors;
    double offset = offset_seconds_;
    for (std::size_t i = next_anchor_; target_.clock_tolerance_seconds && i < anchors.size(); ++i) {
        const std::int64_t ahead =
            std::llround(anchors[i].audio_seconds * codec_->sample_rate) - position_;
        if (ahead >= kFreeFrameSamples) {
            break;
        }
        if (ahead <= 0) {
            offset = anchors[i].offset_seconds;
        } else if (std::abs(anchors[i].offset_seconds - offset) > kJumpSeconds) {
            return static_cast<int>(ahead);
        }
    }
    return kFreeFrameSamples;
}

void Encoder::send_frames(bool all) {
    for (int held = 0; (held = av_audio_fifo_size(fifo_.get())) >= (all ? 1 : next_frame_size());) {
        const Owned<AVFrame> frame = make_frame(std::min(next_frame_size(), held));
        av_audio_fifo_read(fifo_.get(), reinterpret_cast<void**>(frame->extended_data),
                           frame->nb_samples);
        frame->pts = std::exchange(position_, position_ + frame->nb_samples);
        send(frame.get());
    }
}

void Encoder::send(const AVFrame* frame) {
    if (odd_flac_) {
        for (Packet& packet : odd_flac_->encode(frame)) {
            deliver(std::move(packet), frame == nullptr);
        }
        return;
    }
    check(avcodec_send_frame(codec_.get(), frame), target_.path, "cannot be encoded");
    for (;;) {
        Packet packet = own(av_packet_alloc());
        const int status = avcodec_receive_packet(codec_.get(), packet.get());
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) {
            return;
        }
        check(status, target_.path, "cannot be encoded");
        deliver(std::move(packet), frame == nullptr);
    }
}

void Encoder::deliver(Packet packet, bool flushing) {
    // FLAC's checksum comes so. The one that the encoder leaves in its own settings is wrong.
    std::size_t size = 0;
    if (const auto* news =
            av_packet_get_side_data(packet.get(), AV_PKT_DATA_NEW_EXTRADATA, &size)) {
        final_config_.assign(reinterpret_cast<const char*>(news), size);
    }
    if (vorbis_parser_) {  // its encoder does not say how much of the last packet is padding
        const int samples = av_vorbis_parse_frame(vorbis_parser_.get(), packet->data, packet->size);
        if (flushing && samples > packet->duration && skips_of(*packet).end == 0) {
            set_skips(*packet, {.end = samples - packet->duration});
        }
    }
    const bool is_padding = flushing && packet->size > 0 &&
                            (packet->pts >= end_ || packet->duration == 0) &&
                            !vorbis_parser_;  // whose packets end a block late
    if (is_padding || (drops_priming_packet_ && packet->pts < 0)) {
        return;
    }
    packet->pts = packet->dts = packet->pts + clock_offset(packet->pts);
    const std::int64_t end = std::llround(target_.end_seconds * codec_->sample_rate);
    if (flushing && end > 0 && packet->pts < end) {
        packet->duration = std::min(packet->duration, end - packet->pts);
    }
    packet->time_base = codec_->time_base;
    packet->stream_index = source_.stream().index;
    sink_(std::move(packet));
}

}  // namespace leeward::media
