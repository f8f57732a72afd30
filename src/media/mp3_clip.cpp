#include "media/mp3_clip.h"

#include <algorithm>

#include "media/ffmpeg.h"

namespace leeward::media {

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

}  // namespace leeward::media
