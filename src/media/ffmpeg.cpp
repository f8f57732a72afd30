#include "media/ffmpeg.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <mutex>
#include <utility>

#include "splice/bytes.h"

namespace leeward::media {
namespace {

thread_local std::string logged_error;

thread_local std::string demuxer_error;

void log_errors(void* source, int level, const char* format, va_list arguments) {
    if (level > AV_LOG_ERROR) {
        return;
    }
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    std::string message = text.data();
    message.erase(message.find_last_not_of(" .\n") + 1);
    if (demuxer_error.empty() && source != nullptr &&
        *static_cast<const AVClass* const*>(source) == avformat_get_class()) {
        demuxer_error = message;
    }
    if (logged_error.empty()) {
        logged_error = message;
    }
}

}  // namespace

void capture_log() {
    static std::once_flag once;
    std::call_once(once, av_log_set_callback, log_errors);
}

std::string take_logged_error() { return std::exchange(logged_error, {}); }

std::string take_demuxer_error() { return std::exchange(demuxer_error, {}); }

int check(int status, const Path& path, std::string_view what) {
    const std::string detail = take_logged_error();
    if (status >= 0) {
        return status;
    }
    std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
    av_strerror(status, reason.data(), reason.size());
    throw FileError(path, fmt::format("{}: {}{}", what, reason.data(),
                                      detail.empty() ? "" : " (" + detail + ")"));
}

Owned<AVIOContext> open_output(const Path& path, const Path& name_in_errors) {
    const std::string url = io::is_standard_stream(path) ? "pipe:" : "file:" + path.string();
    AVIOContext* io = nullptr;
    check(avio_open(&io, url.c_str(), AVIO_FLAG_WRITE), name_in_errors, "cannot be opened");
    return own(io);
}

void close_io(Owned<AVIOContext> io, const Path& name_in_errors) {
    avio_flush(io.get());
    check(io->error, name_in_errors, "cannot be written");
    check(avio_close(io.release()), name_in_errors, "cannot be written");
}

bool is_lossless(AVCodecID codec) {
    const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec);
    return descriptor != nullptr && (descriptor->props & AV_CODEC_PROP_LOSSLESS) != 0 &&
           codec != AV_CODEC_ID_DTS;
}

std::string codec_name(const AVCodecParameters& codec) {
    std::array<char, AV_FOURCC_MAX_STRING_SIZE> tag{};
    return codec.codec_id != AV_CODEC_ID_NONE || codec.codec_tag == 0
               ? avcodec_get_name(codec.codec_id)
               : av_fourcc_make_string(tag.data(), codec.codec_tag);
}

std::string describe(const AVStream& stream) {
    const char* kind = av_get_media_type_string(stream.codecpar->codec_type);
    return fmt::format("stream {} ({}, {})", stream.index, kind != nullptr ? kind : "unknown",
                       codec_name(*stream.codecpar));
}

int flac_depth(const AVCodecParameters& codec) {
    std::string_view info(reinterpret_cast<const char*>(codec.extradata),
                          static_cast<std::size_t>(codec.extradata_size));
    info.remove_prefix(info.size() >= 8 && info.starts_with("fLaC") ? 8 : 0);
    return codec.codec_id == AV_CODEC_ID_FLAC && info.size() >= 14
               ? static_cast<int>(splice::big(info, 12, 2) >> 4U & 0x1FU) + 1
               : 0;
}

Packet make_packet(std::string_view bytes) {
    Packet packet = own(av_packet_alloc());
    if (av_new_packet(packet.get(), static_cast<int>(bytes.size())) < 0) {
        throw std::bad_alloc();
    }
    std::ranges::copy(bytes, packet->data);
    packet->flags = AV_PKT_FLAG_KEY;
    return packet;
}

Skips skips_of(const AVPacket& packet) {
    std::size_t size = 0;
    const std::uint8_t* data = av_packet_get_side_data(&packet, AV_PKT_DATA_SKIP_SAMPLES, &size);
    if (data == nullptr || size < 8) {
        return {};
    }
    const auto count_at = [&](std::size_t at) {
        const std::uint64_t count =
            splice::little({reinterpret_cast<const char*>(data), size}, at, 4);
        return std::max(static_cast<std::int32_t>(count), 0);
    };
    return {count_at(0), count_at(4)};
}

void set_skips(AVPacket& packet, Skips skips) {
    std::uint8_t* data = av_packet_new_side_data(&packet, AV_PKT_DATA_SKIP_SAMPLES, 10);
    if (data == nullptr) {
        throw std::bad_alloc();
    }
    std::ranges::copy(splice::as_little(skips.start, 4) + splice::as_little(skips.end, 6), data);
}

Owned<SwrContext> make_converter(std::size_t channels, AVSampleFormat from_format, int from_rate,
                                 AVSampleFormat to_format, int to_rate, const Path& path) {
    AVChannelLayout layout{};  // any will do, since nothing is mixed
    av_channel_layout_default(&layout, static_cast<int>(channels));
    SwrContext* allocated = nullptr;
    check(swr_alloc_set_opts2(&allocated, &layout, to_format, to_rate, &layout, from_format,
                              from_rate, 0, nullptr),
          path, "its samples cannot be converted");
    Owned<SwrContext> converter = own(allocated);
    check(swr_init(converter.get()), path, "its samples cannot be converted");
    return converter;
}

}  // namespace leeward::media
