#include "media/input.h"

#include <algorithm>
#include <utility>

#include "media/no_audio.h"

namespace leeward::media {
namespace {

constexpr int kWavePacketBytes = 32768;

void set_wave_packet_bytes(AVFormatContext& format, int bytes) {
    av_opt_set_int(&format, "max_size", bytes, AV_OPT_SEARCH_CHILDREN);
}

}  // namespace

Input::Input(Path path)
    : path_(std::move(path)),
      is_file_(io::is_sized_file(path_)),
      io_(open_io(path_, AVIO_FLAG_READ, path_)),
      size_(is_file_ ? avio_size(io_.get()) : 0),
      wave_(check_container(*io_, size_, path_)) {
    const bool is_wave = wave_ != Wave::kNone;
    AVFormatContext* format = own(avformat_alloc_context()).release();
    format->pb = io_.get();
    AVDictionary* options = nullptr;
    av_dict_set(&options, "protocol_whitelist", "none", 0);  // a playlist can open nothing else
    av_dict_set_int(&options, "ignore_length", wave_ == Wave::kRunsToTheEnd ? 1 : 0, 0);
    if (is_wave) {  // searching every packet for DTS takes longer than cleaning a short clip
        av_dict_set(&options, "max_probe_packets", "1", 0);
    }
    // The name is only a hint at the format.
    const std::string hint = "input" + path_.extension().string();
    const int status = avformat_open_input(&format, hint.c_str(), nullptr, &options);
    av_dict_free(&options);
    check(status, path_, "cannot be read as audio or video");
    format_ = own(format);
    if (is_wave && format->nb_streams > 0 &&
        format->streams[0]->codecpar->ch_layout.nb_channels == 2) {
        set_wave_packet_bytes(*format, kWavePacketBytes);
    } else if (is_wave) {  // DTS hides only in stereo, and the search takes 1 ms in a whole packet
        set_wave_packet_bytes(*format, 1024);
    }
    check(avformat_find_stream_info(format, nullptr), path_, "is damaged");
    if (is_one_of(*format->iformat, "wav,w64")) {
        set_wave_packet_bytes(*format, kWavePacketBytes);
    }
    for (const AVStream* stream : streams(*format)) {
        wanted_.insert(stream->index);
        if (is_audio(*stream)) {
            audio_.push_back(stream);
        }
    }
    if (audio_.empty()) {
        throw NoAudio(path_);
    }
}

void Input::ignore(int stream_index) {
    wanted_.erase(stream_index);
    format_->streams[stream_index]->discard = AVDISCARD_ALL;
}

void Input::keep_only(int stream_index) {
    for (const AVStream* stream : streams(*format_)) {
        if (stream->index != stream_index) {
            ignore(stream->index);
        }
    }
}

Packet Input::read() {
    Packet packet = own(av_packet_alloc());
    for (;; av_packet_unref(packet.get())) {
        take_logged_error();
        const int status = av_read_frame(format_.get(), packet.get());
        if (status != AVERROR_EOF && status < 0) {
            check(status, path_, "is damaged or truncated");
        }
        // These two skip what they cannot read, and only log it.
        if (const std::string logged = take_logged_error();
            !logged.empty() && is_one_of(*format_->iformat, "matroska,ogg")) {
            throw FileError(path_, "is damaged or truncated: " + logged);
        }
        if (status == AVERROR_EOF) {
            check(io_->error, path_, "cannot be read");
            return nullptr;
        }
        if (!wanted_.contains(packet->stream_index)) {
            continue;
        }
        if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && wave_ != Wave::kRunsToTheEnd) {
            throw FileError(path_, "is damaged or truncated: a packet is incomplete");
        }
        if (first_audio_position_ < 0 && packet->stream_index == audio_.front()->index) {
            first_audio_position_ = packet->pos;
        }
        return packet;
    }
}

double Input::progress() const {
    return size_ > 0 ? std::min(1.0, static_cast<double>(avio_tell(io_.get())) /
                                         static_cast<double>(size_))
                     : 0;
}

}  // namespace leeward::media
