#include "media/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "media/encoder_settings.h"

namespace leeward::media {
namespace {

/// A timestamp that is nearer than this to where the samples put it is taken to agree.
constexpr double kAgreementSeconds = 0.00025;
/// Tags and cut frames at either end of a lossy stream look like packets that will not decode.
constexpr int kMostEdgeFailures = 3;

const splice::SoundFacts* movie_facts(const Input& input, const AVStream& stream) {
    const auto& movie = input.bytes().movie();
    const auto id = static_cast<std::uint32_t>(stream.id);
    return movie && movie->sounds.contains(id) ? &movie->sounds.at(id) : nullptr;
}

Layout layout_of(const Input& input, const AVStream& stream) {
    const AVChannelLayout& channels = stream.codecpar->ch_layout;
    if (channels.nb_channels <= 2) {
        return Layout::kUnknown;
    }
    const splice::SoundFacts* facts = movie_facts(input, stream);
    const auto& wave = input.bytes().wave();
    const int family = opus_family(*stream.codecpar);
    if (channels.order == AV_CHANNEL_ORDER_AMBISONIC || family == 2 || family == 3 ||
        (facts != nullptr && facts->ambisonic) || (wave && wave->ambisonic) ||
        io::extension_of(input.path()) == ".amb") {
        return Layout::kAmbisonic;
    }
    return channels.order == AV_CHANNEL_ORDER_NATIVE ? Layout::kSurround : Layout::kUnknown;
}

bool holds_more_than_floats(const AVCodecContext& codec) {
    const AVSampleFormat format = av_get_packed_sample_fmt(codec.sample_fmt);
    return av_get_bytes_per_sample(format) == 8 ||
           (format == AV_SAMPLE_FMT_S32 && integer_depth(codec) > 24);
}

}  // namespace

Decoder::Decoder(const Input& input, const AVStream& stream, int sample_rate)
    : input_(input),
      stream_(stream),
      format_{stream.codecpar->sample_rate,
              static_cast<std::size_t>(stream.codecpar->ch_layout.nb_channels),
              layout_of(input, stream)},
      frame_(own(av_frame_alloc())) {
    const AVCodecID id = stream.codecpar->codec_id;
    const AVCodec* decoder = avcodec_find_decoder(id);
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
    if (input.framing() == Framing::kWhole) {
        codec_->flags2 |= AV_CODEC_FLAG2_SKIP_MANUAL;
    }
    check(avcodec_open2(codec_.get(), decoder, nullptr), input.path(),
          "its audio cannot be decoded");
    finer_than_float_ = holds_more_than_floats(*codec_);
}

std::int64_t Decoder::hidden_samples() const {
    return input_.framing() == Framing::kWhole ? timing_.priming : 0;
}

void Decoder::note_first_packet(const AVPacket& packet) {
    first_bytes_ = bytes_of(packet).substr(0, 16);
    const splice::SoundFacts* facts = movie_facts(input_, stream_);
    if (facts == nullptr || input_.framing() == Framing::kAudible) {
        timing_.priming = skips_of(packet).start;
    } else if (facts->start_seconds) {
        const double early =
            *facts->start_seconds - static_cast<double>(packet.pts) * av_q2d(stream_.time_base);
        timing_.priming = std::llround(std::max(early, 0.0) * stream_.codecpar->sample_rate);
    }
}

void Decoder::decode(const AVPacket* packet, const Sink& sink) {
    if (packet != nullptr && first_bytes_.empty()) {
        note_first_packet(*packet);
    }
    if (packet != nullptr && input_.framing() == Framing::kWhole) {
        timing_.padding += skips_of(*packet).end;
    }
    int status =
        packet != nullptr && packet->size == 0 ? 0 : avcodec_send_packet(codec_.get(), packet);
    while (status >= 0 && (status = avcodec_receive_frame(codec_.get(), frame_.get())) >= 0) {
        if (failures_ > 0 && samples_ > 0) {
            throw FileError(input_.path(), fmt::format("is damaged at {:.2f} s", seconds()));
        }
        // A frame that had to be patched up is forgiven only as the last, which may be cut.
        failures_ = frame_->decode_error_flags != 0 ? 1 : 0;
        if (const std::optional<std::int64_t> length = input_.samples_on_one_page()) {
            frame_->nb_samples =
                static_cast<int>(std::min<std::int64_t>(frame_->nb_samples, *length - samples_));
        }
        note_time();
        samples_ += frame_->nb_samples;
        convert(frame_.get(), sink);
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
    timing_.longest_frame = std::max(timing_.longest_frame, frame_->nb_samples);
    const double now =
        static_cast<double>(samples_ - hidden_samples()) / stream_.codecpar->sample_rate;
    const std::int64_t stamp = frame_->best_effort_timestamp;
    const double offset =
        stamp == AV_NOPTS_VALUE ? 0 : static_cast<double>(stamp) * av_q2d(stream_.time_base) - now;
    if (timing_.anchors.empty() ||
        (stamp != AV_NOPTS_VALUE &&
         std::abs(offset - timing_.anchors.back().offset_seconds) > kAgreementSeconds)) {
        timing_.anchors.push_back({now, offset});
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
                format_.channels, static_cast<AVSampleFormat>(frame->format), frame->sample_rate,
                finer_than_float_ ? AV_SAMPLE_FMT_DBL : AV_SAMPLE_FMT_FLTP, format_.sample_rate,
                input_.path());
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
    if (finer_than_float_) {
        exact_.resize(audio_.values().size());
        planes[0] = reinterpret_cast<std::uint8_t*>(exact_.data());
    }
    const auto** from =
        frame != nullptr ? const_cast<const std::uint8_t**>(frame->extended_data) : nullptr;
    const int count = check(swr_convert(converter_.get(), planes.data(), room, from, samples),
                            input_.path(), "its samples cannot be converted");
    const ConstMatrixView audio = audio_.view().column_range(0, static_cast<std::size_t>(count));
    exact_.resize(finer_than_float_ ? audio.rows * audio.columns : 0);
    for (std::size_t channel = 0; channel < audio.rows; ++channel) {
        for (std::size_t i = 0; finer_than_float_ && i < audio.columns; ++i) {
            audio_[channel][i] = static_cast<float>(exact_[i * audio.rows + channel]);
        }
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
        input_.is_one_of("wav,mov")) {  // Input checks these by their sizes
        return;
    }
    // These count their samples. Others give a span of time, which holds priming and gaps too.
    const bool exact = input_.is_one_of("flac,aiff,nistsphere");
    double found = seconds() + static_cast<double>(timing_.priming) / stream_.codecpar->sample_rate;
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
