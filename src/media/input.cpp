#include "media/input.h"

#include <fmt/format.h>

#include "media/no_audio.h"
#include "splice/ogg.h"
#include "splice/tags.h"

namespace leeward::media {
namespace {

constexpr int kWavePacketBytes = 32768;

void set_wave_packet_bytes(AVFormatContext& format, int bytes) {
    av_opt_set_int(&format, "max_size", bytes, AV_OPT_SEARCH_CHILDREN);
}

}  // namespace

std::string why_undecodable(const AVStream& stream) {
    const AVCodecParameters& codec = *stream.codecpar;
    if (avcodec_find_decoder(codec.codec_id) == nullptr) {
        return fmt::format("FFmpeg cannot decode its audio ({})", codec_name(codec));
    }
    if (flac_depth(codec) == 32 && LIBAVCODEC_VERSION_MAJOR < 60) {
        return "FFmpeg decodes 32-bit FLAC only from version 6; make it a WAV first, with flac -d";
    }
    return {};
}

Input::Input(const Path& path, Framing framing, const Path& named)
    : path_(named.empty() ? path : named),
      framing_(framing),
      bytes_(path, framing == Framing::kWhole) {
    open();
    std::string undecodable;
    for (const AVStream* stream : streams(*format_)) {
        wanted_[stream->index] = 0;
        if (!is_audio(*stream)) {
            continue;
        }
        const std::uint32_t tag = stream->codecpar->codec_tag;
        if (!bytes_.movie() &&
            (tag == MKTAG('i', 'p', 'c', 'm') || tag == MKTAG('f', 'p', 'c', 'm'))) {
            throw FileError(path_,
                            "the depth of its PCM cannot be read; if it is piped, save it first");
        }
        if (const std::string cause = why_undecodable(*stream); cause.empty()) {
            audio_.push_back(stream);
        } else {
            undecodable = cause;
        }
    }
    if (audio_.empty() && !undecodable.empty()) {
        throw FileError(path_, undecodable);
    }
    if (audio_.empty()) {
        throw NoAudio(path_);
    }
    if (is_file() && is_one_of("ogg") && audio_[0]->codecpar->codec_id == AV_CODEC_ID_VORBIS) {
        const splice::OggPages pages = splice::find_ogg_pages(splice::Source(bytes_.file()));
        if (pages.streams == 1 && pages.timed == 1 && pages.last_granule > 0) {
            samples_on_one_page_ = pages.last_granule;
        }
    }
}

void Input::open() {
    const bool is_wave = bytes_.wave().has_value();
    AVFormatContext* format = own(avformat_alloc_context()).release();
    format->pb = bytes_.io();
    AVDictionary* options = nullptr;
    av_dict_set(&options, "protocol_whitelist", "none", 0);  // a playlist can open nothing else
    av_dict_set_int(&options, "ignore_length", is_wave && bytes_.wave()->endless ? 1 : 0, 0);
    av_dict_set_int(&options, "advanced_editlist", framing_ == Framing::kWhole ? 0 : 1, 0);
    if (is_wave) {  // searching every packet for DTS takes longer than cleaning a short clip
        av_dict_set(&options, "max_probe_packets", "1", 0);
    }
    // The name is only a hint at the format.
    const std::string hint = "input" + path_.extension().string();
    const int status = avformat_open_input(&format, hint.c_str(), nullptr, &options);
    av_dict_free(&options);
    format_.reset(format);
    bytes_.rethrow();
    check(status, path_, "cannot be read as audio or video");
    if (is_file() && avio_tell(bytes_.io()) == 0) {  // FFmpeg 9 takes an ID3 tag for AC-3's sound
        avio_seek(bytes_.io(), splice::between_tags(splice::Source(bytes_.file())).offset,
                  SEEK_SET);
    }
    if (is_wave && format->nb_streams > 0 &&
        format->streams[0]->codecpar->ch_layout.nb_channels == 2) {
        set_wave_packet_bytes(*format, kWavePacketBytes);
    } else if (is_wave) {  // DTS hides only in stereo, and the search takes 1 ms in a whole packet
        set_wave_packet_bytes(*format, 1024);
    }
    const int found = avformat_find_stream_info(format, nullptr);
    bytes_.rethrow();
    check_log();
    check(found, path_, "is damaged");
    if (is_one_of("wav,w64")) {
        set_wave_packet_bytes(*format, kWavePacketBytes);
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

/// Some demuxers skip what they cannot read, and only log it.
void Input::check_log() {
    const std::string logged = take_demuxer_error();
    if (logged.empty() || !is_one_of("matroska,ogg,flv,asf,avi,mxf")) {
        return;
    }
    const bool is_live = is_one_of("matroska") && format_->duration == AV_NOPTS_VALUE;
    if (!is_live || avio_feof(bytes_.io()) == 0) {
        throw FileError(path_, "is damaged or truncated: " + logged);
    }
    cut_short_ = true;
}

/// An MP4's demuxer stops without a word at a packet that lies past the end.
void Input::check_movie_index() const {
    for (AVStream* stream : streams(*format_)) {
        const AVIndexEntry* last =
            avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
        if (last != nullptr && (is_file() || wanted_.contains(stream->index)) &&
            last->pos + last->size > bytes_.size()) {
            throw FileError(path_, fmt::format("is truncated: it has {} of {} bytes or more",
                                               bytes_.size(), last->pos + last->size));
        }
    }
}

/// An AVI's demuxer passes over a hole without a word.
void Input::check_avi_index() const {
    for (const auto& [index, bytes] : wanted_) {
        AVStream* stream = format_->streams[index];
        std::int64_t listed = 0;
        for (int i = 0; i < avformat_index_get_entries_count(stream); ++i) {
            listed += avformat_index_get_entry(stream, i)->size;
        }
        if (bytes < listed &&
            (is_audio(*stream) || stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO)) {
            throw FileError(path_, fmt::format("is damaged or truncated: {} has {} of {} bytes",
                                               describe(*stream), bytes, listed));
        }
    }
}

void Input::seek(const AVStream& stream, double seconds) {
    const std::int64_t time = std::llround(seconds / av_q2d(stream.time_base));
    check(av_seek_frame(format_.get(), stream.index, time, AVSEEK_FLAG_BACKWARD), path_,
          "cannot be read from the middle");
}

Packet Input::read() {
    Packet packet = own(av_packet_alloc());
    for (;; av_packet_unref(packet.get())) {
        take_logged_error();
        take_demuxer_error();
        const int status = av_read_frame(format_.get(), packet.get());
        bytes_.rethrow();
        if (status != AVERROR_EOF && status < 0) {
            check(status, path_, "is damaged or truncated");
        }
        check_log();
        if (status == AVERROR_EOF) {
            if (is_one_of("mov")) {
                check_movie_index();
            } else if (is_one_of("avi")) {
                check_avi_index();
            }
            return nullptr;
        }
        if (!wanted_.contains(packet->stream_index)) {
            continue;
        }
        // The stream has checked a WAV's length, and an endless one's last packet is always short.
        if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && !bytes_.wave()) {
            throw FileError(path_, "is damaged or truncated: a packet is incomplete");
        }
        if (const Skips skips = skips_of(*packet); samples_on_one_page_ && skips.end > 0) {
            set_skips(*packet, {.start = skips.start});
        }
        wanted_[packet->stream_index] += packet->size;
        packet->time_base = format_->streams[packet->stream_index]->time_base;
        return packet;
    }
}

}  // namespace leeward::media
