#include "media/decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace leeward::media {
namespace {

/// Timestamps are often rounded or jittery; a jump of more than this is a real gap.
constexpr double kGapSeconds = 0.03;
/// Tags and cut frames at either end of a lossy stream look like packets that will not decode.
constexpr int kMostEdgeFailures = 3;

}  // namespace

Decoder::Decoder(const Input& input, const AVStream& stream, int sample_rate)
    : input_(input),
      stream_(stream),
      format_{stream.codecpar->sample_rate,
              static_cast<std::size_t>(stream.codecpar->ch_layout.nb_channels)},
      frame_(own(av_frame_alloc())) {
    const AVCodecID id = stream.codecpar->codec_id;
    const AVCodec* decoder = avcodec_find_decoder(id);
    if (decoder == nullptr) {
        throw FileError(input.path(),
                        fmt::format("FFmpeg cannot decode its audio ({})", avcodec_get_name(id)));
    }
    if (format_.sample_rate == 0) {
        throw FileError(input.path(), "is damaged: no audio can be found in it");
    }
    if (const std::optional<std::string> fault = format_.fault()) {
        throw FileError(input.path(), *fault);
    }
    if (sample_rate != 0) {
        format_.sample_rate = sample_rate;
    }
    codec_ = own(avcodec_alloc_context3(decoder));
    check(avcodec_parameters_to_context(codec_.get(), stream.codecpar), input.path(), "is damaged");
    codec_->pkt_timebase = stream.time_base;
    if (is_lossless(id)) {
        codec_->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
    }
    check(avcodec_open2(codec_.get(), decoder, nullptr), input.path(),
          "its audio cannot be decoded");
}

void Decoder::decode(const AVPacket* packet, const Sink& sink) {
    if (packet != nullptr && samples_ == 0) {
        if (const auto* skip = av_packet_get_side_data(packet, AV_PKT_DATA_SKIP_SAMPLES, nullptr)) {
            std::int32_t samples = 0;
            std::memcpy(&samples, skip, sizeof samples);
            timing_.priming_skipped = std::max(timing_.priming_skipped, samples);
        }
    }
    int status =
        packet != nullptr && packet->size == 0 ? 0 : avcodec_send_packet(codec_.get(), packet);
    while (status >= 0 && (status = avcodec_receive_frame(codec_.get(), frame_.get())) >= 0) {
        if ((failures_ > 0 && samples_ > 0) || frame_->decode_error_flags != 0) {
            throw FileError(input_.path(), fmt::format("is damaged at {:.2f} s", seconds()));
        }
        failures_ = 0;
        note_time();
        convert(frame_.get(), sink);
        samples_ += frame_->nb_samples;
    }
    if (status != AVERROR(EAGAIN) && status != AVERROR_EOF) {
        note_failure(status);
    }
    if (packet == nullptr) {
        check_length();
        if (converter_) {
            convert(nullptr, sink);
        }
    }
}

void Decoder::note_failure(int status) {
    // A pipe may end part-way through a sample.
    const bool forgiven = !is_lossless(codec_->codec_id) || is_pcm(codec_->codec_id);
    if (++failures_ > kMostEdgeFailures || !forgiven) {
        check(status, input_.path(), fmt::format("is damaged or truncated at {:.2f} s", seconds()));
    }
}

void Decoder::note_time() {
    const std::int64_t stamp = frame_->best_effort_timestamp;
    const double offset = stamp == AV_NOPTS_VALUE
                              ? 0
                              : static_cast<double>(stamp) * av_q2d(stream_.time_base) - seconds();
    if (timing_.anchors.empty() ||
        (stamp != AV_NOPTS_VALUE && offset > timing_.anchors.back().offset_seconds + kGapSeconds)) {
        timing_.anchors.push_back({seconds(), offset});
    }
}

void Decoder::convert(const AVFrame* frame, const Sink& sink) {
    if (frame != nullptr) {
        if (frame->sample_rate != stream_.codecpar->sample_rate ||
            frame->ch_layout.nb_channels != static_cast<int>(format_.channels)) {
            throw FileError(
                input_.path(),
                fmt::format("changes its sample rate or channels at {:.2f} s", seconds()));
        }
        if (frame->format != frame_format_) {
            frame_format_ = frame->format;
            converter_ = make_converter(
                frame->ch_layout, static_cast<AVSampleFormat>(frame->format), frame->sample_rate,
                AV_SAMPLE_FMT_FLTP, format_.sample_rate, input_.path());
        }
    }
    const int samples = frame != nullptr ? frame->nb_samples : 0;
    const int room = swr_get_out_samples(converter_.get(), samples);
    if (audio_.columns() <= static_cast<std::size_t>(room)) {
        audio_ = Matrix(format_.channels, static_cast<std::size_t>(room) + 1);
    }
    std::array<std::uint8_t*, StreamFormat::kMostChannels> planes{};
    for (std::size_t channel = 0; channel < format_.channels; ++channel) {
        planes.at(channel) = reinterpret_cast<std::uint8_t*>(audio_[channel].data());
    }
    const auto** from =
        frame != nullptr ? const_cast<const std::uint8_t**>(frame->extended_data) : nullptr;
    const int count = check(swr_convert(converter_.get(), planes.data(), room, from, samples),
                            input_.path(), "its samples cannot be converted");
    const ConstMatrixView audio = audio_.view().column_range(0, static_cast<std::size_t>(count));
    for (std::size_t channel = 0; channel < audio.rows; ++channel) {
        if (!are_plausible(audio[channel])) {
            throw FileError(
                input_.path(),
                fmt::format("has NaN, infinite or absurd samples near {:.2f} s", seconds()));
        }
    }
    sink(audio);
}

void Decoder::check_length() const {
    const AVFormatContext& format = input_.format();
    if (stream_.duration == AV_NOPTS_VALUE ||
        format.duration_estimation_method == AVFMT_DURATION_FROM_BITRATE ||
        is_one_of(*format.iformat, "wav")) {  // Input checks a WAV by its size
        return;
    }
    // These count their samples. Others give a span of time, which holds priming and gaps too.
    const bool exact = is_one_of(*format.iformat, "flac,aiff,nistsphere");
    double found = seconds();
    if (!exact && !timing_.anchors.empty()) {
        found += timing_.anchors.back().offset_seconds - timing_.anchors.front().offset_seconds;
    }
    const double declared = static_cast<double>(stream_.duration) * av_q2d(stream_.time_base);
    const double slack = exact ? 1e-3 : std::max(0.15, 4096.0 / stream_.codecpar->sample_rate);
    if (found < declared - slack) {
        throw FileError(
            input_.path(),
            fmt::format("is truncated or damaged: it has {:.2f} of {:.2f} s", found, declared));
    }
}

}  // namespace leeward::media
