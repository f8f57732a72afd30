#include "media/input.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace leeward::media {
namespace {

constexpr int kWavePacketBytes = 32768;

void set_wave_packet_bytes(AVFormatContext& format, int bytes) {
    av_opt_set_int(&format, "max_size", bytes, AV_OPT_SEARCH_CHILDREN);
}

/// Whether more samples follow those that a WAV's header counts, as when a recorder loses power or
/// passes 4 GiB. Other things that may follow are chunks and tags, which start with a name.
bool has_uncounted_samples(AVIOContext& io, std::int64_t size) {
    std::int64_t end = 12;
    for (std::uint32_t name = 0; name != MKTAG('d', 'a', 't', 'a');) {
        if (end + 8 > size || avio_seek(&io, end, SEEK_SET) < 0) {
            return false;
        }
        name = avio_rl32(&io);
        const std::int64_t length = avio_rl32(&io);
        end += 8 + length + (name == MKTAG('d', 'a', 't', 'a') ? 0 : length % 2);
    }
    std::array<char, 9> next{};
    avio_seek(&io, end, SEEK_SET);
    avio_read(&io, reinterpret_cast<unsigned char*>(next.data()), next.size());
    const auto starts_something = [&](const char* at) {
        const std::string_view name(at, 4);
        return name.starts_with("ID3") || name.starts_with("TAG") || name == "APET" ||
               (std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= 'z'; }) &&
                end + 8 + AV_RL32(at + 4) <= size);
    };
    return end + 64 < size && !starts_something(next.data()) &&
           !(end % 2 == 1 && starts_something(next.data() + 1));
}

}  // namespace

Input::Input(Path path)
    : path_(std::move(path)),
      is_file_(!is_standard_stream(path_) && std::filesystem::is_regular_file(path_)),
      io_(open_io(path_, AVIO_FLAG_READ, path_)),
      size_(is_file_ ? avio_size(io_.get()) : 0) {
    read_wave_size();
    AVFormatContext* format = own(avformat_alloc_context()).release();
    format->pb = io_.get();
    AVDictionary* options = nullptr;
    av_dict_set(&options, "protocol_whitelist", "none", 0);  // a playlist can open nothing else
    av_dict_set_int(&options, "ignore_length", streamed_wave_ ? 1 : 0, 0);
    if (wave_) {  // searching every packet for DTS takes longer than cleaning a short clip
        av_dict_set(&options, "max_probe_packets", "1", 0);
    }
    // The name is only a hint at the format.
    const std::string hint = "input" + path_.extension().string();
    const int status = avformat_open_input(&format, hint.c_str(), nullptr, &options);
    av_dict_free(&options);
    check(status, path_, "cannot be read as audio or video");
    format_ = own(format);
    if (wave_ && format->nb_streams > 0 &&
        format->streams[0]->codecpar->ch_layout.nb_channels == 2) {
        set_wave_packet_bytes(*format, kWavePacketBytes);
    } else if (wave_) {  // DTS hides only in stereo, and the search takes 1 ms in a whole packet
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
        throw FileError(path_, "has no audio track");
    }
}

/// FFmpeg does not say whether a WAV header's size is true, a pipe's stand-in, stale or too large.
void Input::read_wave_size() {
    constexpr std::int64_t kSoxStandIn = 0x7FFFF000;
    const bool riff = avio_rl32(io_.get()) == MKTAG('R', 'I', 'F', 'F');
    const std::int64_t declared = avio_rl32(io_.get());
    wave_ = riff && avio_rl32(io_.get()) == MKTAG('W', 'A', 'V', 'E');
    if (wave_ && std::abs(declared + 8 - size_) > 64) {
        streamed_wave_ = declared <= 36 || declared >= 0xFFFFFF00 ||
                         std::abs(declared - kSoxStandIn) <= 8192 ||
                         (declared < size_ && has_uncounted_samples(*io_, size_));
    }
    check(static_cast<int>(avio_seek(io_.get(), 0, SEEK_SET)), path_, "cannot be read");
    if (wave_ && is_file_ && !streamed_wave_ && declared > size_ + 56) {
        throw FileError(path_,
                        fmt::format("is truncated: it has {} of {} bytes", size_, declared + 8));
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
        if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && !streamed_wave_) {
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
