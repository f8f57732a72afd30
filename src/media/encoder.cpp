#include "media/encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace leeward::media {
namespace {

constexpr int kFreeFrameSamples = 4096;
constexpr std::int64_t kBitRateForEachChannel = 128000;  // where the source sets no standard

AVSampleFormat choose_sample_format(const AVCodec& encoder, const AVCodecContext& source) {
    // The source's own format, or else the finest.
    const auto merit = [&](AVSampleFormat format) {
        const AVSampleFormat packed = av_get_packed_sample_fmt(format);
        if (packed == av_get_packed_sample_fmt(source.sample_fmt) && is_lossless(encoder.id)) {
            return 100;
        }
        return av_get_bytes_per_sample(format) + (packed == AV_SAMPLE_FMT_FLT ? 10 : 0);
    };
    AVSampleFormat best = encoder.sample_fmts[0];
    for (const AVSampleFormat* format = encoder.sample_fmts; *format != AV_SAMPLE_FMT_NONE;
         ++format) {
        best = merit(*format) > merit(best) ? *format : best;
    }
    return best;
}

/// The source's rate, or else the lowest above it, or else the highest.
int choose_sample_rate(const AVCodec& encoder, int source) {
    if (encoder.supported_samplerates == nullptr) {
        return source;
    }
    const auto cost = [&](int rate) { return std::pair(rate < source, std::abs(rate - source)); };
    int best = encoder.supported_samplerates[0];
    for (const int* rate = encoder.supported_samplerates; *rate != 0; ++rate) {
        best = cost(*rate) < cost(best) ? *rate : best;
    }
    return best;
}

int integer_depth(const AVCodecContext& codec) {
    const AVSampleFormat format = av_get_packed_sample_fmt(codec.sample_fmt);
    if (format == AV_SAMPLE_FMT_FLT || format == AV_SAMPLE_FMT_DBL) {
        return 0;
    }
    const int stored =
        is_lossless(codec.codec_id) ? av_get_exact_bits_per_sample(codec.codec_id) : 0;
    const int declared = stored > 0 ? stored : codec.bits_per_raw_sample;
    return declared > 0 ? declared : 8 * av_get_bytes_per_sample(format);
}

}  // namespace

Encoder::Encoder(const Decoder& source, Target target)
    : source_(source), target_(std::move(target)) {
    const AVCodec* encoder = avcodec_find_encoder(target_.codec);
    if (encoder == nullptr) {
        throw FileError(
            target_.path,
            fmt::format("FFmpeg cannot encode {}; choose another format, as in -o NAME.flac",
                        avcodec_get_name(target_.codec)));
    }
    const AVCodecContext& from = source.codec();
    const int rate = source.format().sample_rate;
    codec_ = own(avcodec_alloc_context3(encoder));
    codec_->sample_fmt = choose_sample_format(*encoder, from);
    codec_->sample_rate = choose_sample_rate(*encoder, rate);
    codec_->time_base = {1, codec_->sample_rate};
    codec_->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    check(av_channel_layout_copy(&codec_->ch_layout, &from.ch_layout), target_.path,
          "cannot be written");
    if (from.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC && !is_pcm(target_.codec)) {
        av_channel_layout_default(&codec_->ch_layout, from.ch_layout.nb_channels);
    }
    if (av_get_bytes_per_sample(codec_->sample_fmt) > 2) {
        codec_->bits_per_raw_sample = from.bits_per_raw_sample;
    }
    if (target_.container != nullptr && (target_.container->flags & AVFMT_GLOBALHEADER) != 0) {
        codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    if (!is_lossless(target_.codec)) {
        choose_bit_rate();
    }
    check(avcodec_open2(codec_.get(), encoder, nullptr), target_.path,
          fmt::format("this audio cannot be encoded as {}", avcodec_get_name(target_.codec)));
    integer_bits_ = integer_depth(*codec_);
    converter_ = make_converter(codec_->ch_layout, AV_SAMPLE_FMT_FLTP, rate, codec_->sample_fmt,
                                codec_->sample_rate, target_.path);
    fifo_ = own(
        av_audio_fifo_alloc(codec_->sample_fmt, codec_->ch_layout.nb_channels, kFreeFrameSamples));
}

void Encoder::choose_bit_rate() {
    const std::int64_t channels = codec_->ch_layout.nb_channels;
    const std::int64_t source =
        target_.bit_rate > 0 ? target_.bit_rate : kBitRateForEachChannel * channels;
    // A free rate gets a margin, since encoders undershoot and this is a second generation.
    const std::int64_t with_margin = source + source / 8;
    switch (target_.codec) {
        case AV_CODEC_ID_MP3: {
            constexpr std::array<std::int64_t, 17> kRates{8,  16,  24,  32,  40,  48,  56,  64, 80,
                                                          96, 112, 128, 160, 192, 224, 256, 320};
            codec_->bit_rate =
                1000 * *std::lower_bound(kRates.begin(), kRates.end() - 1, source / 1000);
            break;
        }
        case AV_CODEC_ID_OPUS:
            codec_->bit_rate = std::min(with_margin, 256000 * channels);
            av_opt_set(codec_->priv_data, "vbr", "off", 0);
            break;
        case AV_CODEC_ID_VORBIS: {
            // Its bit-rate modes refuse most rates, so use its quality scale: about 48 kbit/s for
            // each channel at 3, and a fifth more a step, at 44.1 kHz.
            const double bits_per_sample = static_cast<double>(with_margin) /
                                           static_cast<double>(channels * codec_->sample_rate);
            const double quality =
                std::clamp(4 + std::log(bits_per_sample / 1.09) / std::log(1.2), 3.0, 10.0);
            codec_->flags |= AV_CODEC_FLAG_QSCALE;
            codec_->global_quality = static_cast<int>(std::ceil(quality)) * FF_QP2LAMBDA;
            break;
        }
        case AV_CODEC_ID_AAC:
            // Below this, the source is HE-AAC, which FFmpeg reads but cannot write.
            codec_->bit_rate =
                std::max(with_margin, channels * std::min(codec_->sample_rate, 48000));
            if (codec_->bit_rate >= 64000 * channels) {
                // FFmpeg's manual: from here up it is the better coder, and much faster.
                av_opt_set(codec_->priv_data, "aac_coder", "fast", 0);
            }
            break;
        default:
            codec_->bit_rate = source;
    }
}

/// A lossy encoder puts priming samples before the audio. Some containers can say to skip them.
void Encoder::line_up_priming() {
    const int priming = codec_->initial_padding;
    if (priming == 0 || target_.container == nullptr) {
        return;
    }
    const int skipped = source_.timing().priming_skipped;
    const bool same_codec = source_.codec().codec_id == target_.codec;
    if (is_one_of(*target_.container, kQuickTimeFormats) && clock_offset() <= 0) {
        // Its edit list skips any amount. Matching the source's puts the frames on the same grid,
        // and so as many samples come out.
        const int frame = codec_->frame_size;
        const int lead =
            same_codec && frame > 0 ? ((skipped - priming) % frame + frame) % frame : 0;
        position_ = -lead;
        queue(Matrix(source_.format().channels, static_cast<std::size_t>(lead)).view());
        return;
    }
    if (LIBAVFORMAT_VERSION_MAJOR < 60 && target_.codec == AV_CODEC_ID_OPUS &&
        is_one_of(*target_.container, "matroska,webm")) {
        // Readers take the priming off each timestamp, and this muxer does not put it on.
        clock_lead_ = priming;
    }
    const bool can_skip = target_.codec == AV_CODEC_ID_OPUS ||
                          target_.codec == AV_CODEC_ID_VORBIS ||
                          (is_one_of(*target_.container, "mp3") && target_.seekable);
    if (same_codec && skipped == 0 && !can_skip) {
        // The source's own priming came through as audio, and the new priming takes its place.
        position_ = to_drop_ = priming;
    }
}

std::int64_t Encoder::clock_offset() {
    const auto& anchors = source_.timing().anchors;
    if (anchors.empty()) {
        return 0;
    }
    const double now = (static_cast<double>(position_) + 0.5) / codec_->sample_rate;
    while (anchor_ + 1 < anchors.size() && anchors[anchor_ + 1].audio_seconds <= now) {
        ++anchor_;
    }
    return target_.keeps_clock ? std::llround(anchors[anchor_].offset_seconds * codec_->sample_rate)
                               : 0;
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

/// A view without data drains the resampler.
void Encoder::queue(ConstMatrixView audio) {
    std::array<const std::uint8_t*, StreamFormat::kMostChannels> planes{};
    for (std::size_t channel = 0; channel < audio.rows; ++channel) {
        planes.at(channel) = reinterpret_cast<const std::uint8_t*>(audio[channel].data());
    }
    const auto samples = static_cast<int>(audio.columns);
    const Owned<AVFrame> frame = make_frame(swr_get_out_samples(converter_.get(), samples) + 1);
    const int count = check(swr_convert(converter_.get(), frame->extended_data, frame->nb_samples,
                                        audio.rows > 0 ? planes.data() : nullptr, samples),
                            target_.path, "its samples cannot be converted");
    check(av_audio_fifo_write(fifo_.get(), reinterpret_cast<void**>(frame->extended_data), count),
          target_.path, "cannot be written");
    const int dropped = std::min(to_drop_, av_audio_fifo_size(fifo_.get()));
    av_audio_fifo_drain(fifo_.get(), dropped);
    to_drop_ -= dropped;
}

void Encoder::encode(ConstMatrixView audio, const Sink& sink) {
    if (!std::exchange(started_, true)) {
        line_up_priming();
    }
    for (std::size_t first = 0; first < audio.columns; first += kFreeFrameSamples) {
        queue(audio.column_range(first,
                                 std::min<std::size_t>(kFreeFrameSamples, audio.columns - first)));
        send_frames(false, sink);
    }
}

void Encoder::finish(const Sink& sink) {
    queue({});
    send_frames(true, sink);
    send(nullptr, sink);
}

void Encoder::send_frames(bool all, const Sink& sink) {
    const int size = codec_->frame_size > 0 ? codec_->frame_size : kFreeFrameSamples;
    while (av_audio_fifo_size(fifo_.get()) >= (all ? 1 : size)) {
        const Owned<AVFrame> frame = make_frame(std::min(size, av_audio_fifo_size(fifo_.get())));
        av_audio_fifo_read(fifo_.get(), reinterpret_cast<void**>(frame->extended_data),
                           frame->nb_samples);
        frame->pts = position_ + clock_offset() + clock_lead_;
        position_ += frame->nb_samples;
        send(frame.get(), sink);
    }
}

void Encoder::send(const AVFrame* frame, const Sink& sink) {
    check(avcodec_send_frame(codec_.get(), frame), target_.path, "cannot be encoded");
    const std::int64_t end = std::llround(target_.end_seconds * codec_->sample_rate);
    for (;;) {
        Packet packet = own(av_packet_alloc());
        const int status = avcodec_receive_packet(codec_.get(), packet.get());
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) {
            return;
        }
        check(status, target_.path, "cannot be encoded");
        if (frame == nullptr && end > 0 && packet->pts < end) {
            packet->duration = std::min(packet->duration, end - packet->pts);
        }
        packet->time_base = codec_->time_base;
        sink(std::move(packet));
    }
}

}  // namespace leeward::media
