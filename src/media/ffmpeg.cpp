#include "media/ffmpeg.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <mutex>
#include <utility>

namespace leeward::media {
namespace {

thread_local std::string logged_error;

void log_errors(void* /*source*/, int level, const char* format, va_list arguments) {
    if (level > AV_LOG_ERROR || !logged_error.empty()) {
        return;
    }
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    logged_error = text.data();
    logged_error.erase(logged_error.find_last_not_of(" .\n") + 1);
}

}  // namespace

std::string take_logged_error() { return std::exchange(logged_error, {}); }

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

Owned<AVIOContext> open_io(const Path& path, int flags, const Path& name_in_errors) {
    static std::once_flag once;
    std::call_once(once, av_log_set_callback, log_errors);
    const std::string url = io::is_standard_stream(path) ? "pipe:" : "file:" + path.string();
    AVIOContext* io = nullptr;
    check(avio_open(&io, url.c_str(), flags), name_in_errors, "cannot be opened");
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

Owned<SwrContext> make_converter(AVChannelLayout layout, AVSampleFormat from_format, int from_rate,
                                 AVSampleFormat to_format, int to_rate, const Path& path) {
    SwrContext* allocated = nullptr;
    check(swr_alloc_set_opts2(&allocated, &layout, to_format, to_rate, &layout, from_format,
                              from_rate, 0, nullptr),
          path, "its samples cannot be converted");
    Owned<SwrContext> converter = own(allocated);
    check(swr_init(converter.get()), path, "its samples cannot be converted");
    return converter;
}

}  // namespace leeward::media
