#include "media/preview.h"

#include "media/ffmpeg.h"

extern "C" {
#include <libavutil/base64.h>
}

namespace leeward::media {
namespace {

constexpr const char* kInMemory = "the audio";

}  // namespace

struct Resampler::State {
    Owned<SwrContext> converter;
};

Resampler::Resampler(std::size_t channels, int from_rate, int to_rate) {
    AVChannelLayout layout{};
    av_channel_layout_default(&layout, static_cast<int>(channels));
    state_ = std::make_unique<State>(State{make_converter(layout, AV_SAMPLE_FMT_FLTP, from_rate,
                                                          AV_SAMPLE_FMT_FLTP, to_rate, kInMemory)});
}

Resampler::~Resampler() = default;

Matrix Resampler::convert(ConstMatrixView audio) {
    const auto samples = static_cast<int>(audio.columns);
    const int room = swr_get_out_samples(state_->converter.get(), samples) + 1;
    Matrix roomy(audio.rows, static_cast<std::size_t>(room));
    std::vector<const std::uint8_t*> from(audio.rows);
    std::vector<std::uint8_t*> to(audio.rows);
    for (std::size_t channel = 0; channel < audio.rows; ++channel) {
        from[channel] = reinterpret_cast<const std::uint8_t*>(audio[channel].data());
        to[channel] = reinterpret_cast<std::uint8_t*>(roomy[channel].data());
    }
    const int count = check(swr_convert(state_->converter.get(), to.data(), room,
                                        samples > 0 ? from.data() : nullptr, samples),
                            kInMemory, "cannot be resampled");
    Matrix result(audio.rows, static_cast<std::size_t>(count));
    copy(roomy.view().column_range(0, result.columns()), result.view());
    return result;
}

std::string encode_mp3(std::span<const float> samples, int sample_rate) {
    const AVCodec* encoder = avcodec_find_encoder_by_name("libmp3lame");
    const Owned<AVCodecContext> codec = own(avcodec_alloc_context3(encoder));
    av_channel_layout_default(&codec->ch_layout, 1);
    codec->sample_fmt = AV_SAMPLE_FMT_FLTP;
    codec->sample_rate = sample_rate;
    codec->bit_rate = 64000;
    codec->compression_level = 7;
    const auto checked = [](int status) { check(status, kInMemory, "cannot be encoded as MP3"); };
    checked(avcodec_open2(codec.get(), encoder, nullptr));
    std::string bytes;
    const Packet packet = own(av_packet_alloc());
    const auto send = [&](const AVFrame* frame) {
        checked(avcodec_send_frame(codec.get(), frame));
        while (avcodec_receive_packet(codec.get(), packet.get()) == 0) {
            bytes.append(reinterpret_cast<const char*>(packet->data),
                         static_cast<std::size_t>(packet->size));
        }
    };
    const auto size = static_cast<std::size_t>(codec->frame_size);
    for (std::size_t first = 0; first < samples.size(); first += size) {
        const Owned<AVFrame> frame = own(av_frame_alloc());
        frame->ch_layout = codec->ch_layout;
        frame->format = codec->sample_fmt;
        frame->nb_samples = static_cast<int>(std::min(size, samples.size() - first));
        frame->pts = static_cast<std::int64_t>(first);
        checked(av_frame_get_buffer(frame.get(), 0));
        std::copy_n(&samples[first], frame->nb_samples, reinterpret_cast<float*>(frame->data[0]));
        send(frame.get());
    }
    send(nullptr);
    return bytes;
}

std::string base64(std::string_view bytes) {
    std::string text(AV_BASE64_SIZE(bytes.size()), '\0');
    av_base64_encode(text.data(), static_cast<int>(text.size()),
                     reinterpret_cast<const std::uint8_t*>(bytes.data()),
                     static_cast<int>(bytes.size()));
    text.pop_back();
    return text;
}

}  // namespace leeward::media
