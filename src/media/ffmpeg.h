#pragma once

// Ownership and errors for FFmpeg's C interface.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavcodec/vorbis_parser.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
}

#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>

#include "io/file_error.h"

namespace leeward::media {

using io::FileError;

struct Free {
    void operator()(AVPacket* packet) const { av_packet_free(&packet); }
    void operator()(AVFrame* frame) const { av_frame_free(&frame); }
    void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
    void operator()(SwrContext* converter) const { swr_free(&converter); }
    void operator()(AVAudioFifo* fifo) const { av_audio_fifo_free(fifo); }
    void operator()(AVVorbisParseContext* parser) const { av_vorbis_parse_free(&parser); }
    void operator()(AVIOContext* io) const { avio_closep(&io); }
    void operator()(AVFormatContext* format) const {
        if (format->iformat != nullptr) {
            avformat_close_input(&format);
        } else {
            avformat_free_context(format);
        }
    }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;
using Packet = Owned<AVPacket>;

template <class T>
Owned<T> own(T* allocated) {
    if (allocated == nullptr) {
        throw std::bad_alloc();
    }
    return Owned<T>(allocated);
}

/// The name in errors, where there is no file.
constexpr const char* kInMemory = "the audio";

/// Returns `status`, or throws a FileError that says `what` failed and why.
int check(int status, const Path& path, std::string_view what);

/// From now on, FFmpeg prints nothing.
void capture_log();
/// Returns and forgets the first error that FFmpeg logged on this thread.
std::string take_logged_error();
/// The same for the first that a demuxer logged.
std::string take_demuxer_error();

/// Opens a file, or a pipe for "-". The name is never taken as a URL.
Owned<AVIOContext> open_output(const Path& path, const Path& name_in_errors);

/// Writes what is left, and throws if any write failed.
void close_io(Owned<AVIOContext> io, const Path& name_in_errors);

inline std::span<AVStream*> streams(const AVFormatContext& format) {
    return {format.streams, format.nb_streams};
}

inline bool is_audio(const AVStream& stream) {
    return stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
}

inline bool is_cover(const AVStream& stream) {
    return (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
}

inline bool is_pcm(AVCodecID codec) {
    return codec >= AV_CODEC_ID_PCM_S16LE && codec < AV_CODEC_ID_ADPCM_IMA_QT;
}

bool is_lossless(AVCodecID codec);

/// The codec's name, or else the tag that the file gives it.
std::string codec_name(const AVCodecParameters& codec);

/// Such as "stream 2 (subtitle, ass)".
std::string describe(const AVStream& stream);

/// The bits in a sample, by STREAMINFO; 0 for another codec.
int flac_depth(const AVCodecParameters& codec);

inline std::string_view bytes_of(const AVPacket& packet) {
    return {reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size)};
}

Packet make_packet(std::string_view bytes);

/// The samples that a packet tells its decoder to drop.
struct Skips {
    std::int64_t start = 0;
    std::int64_t end = 0;
};
Skips skips_of(const AVPacket& packet);
void set_skips(AVPacket& packet, Skips skips);

/// Whether a format, whose name may be a list such as "matroska,webm", is among `names`.
template <class Format>
bool is_one_of(const Format& format, const char* names) {
    return av_match_list(format.name, names, ',') > 0;
}

constexpr const char* kQuickTimeFormats = "mov,mp4,ipod,3gp,3g2,f4v";

Owned<SwrContext> make_converter(std::size_t channels, AVSampleFormat from_format, int from_rate,
                                 AVSampleFormat to_format, int to_rate, const Path& path);

}  // namespace leeward::media
