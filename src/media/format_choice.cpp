#include "media/format_choice.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeward::media {
namespace {

constexpr double kSecondsToMeasure = 120;
constexpr std::int64_t kLeastBitRate = 4000;  // a file that declares less has a false length

bool takes(const AVOutputFormat& container, AVCodecID codec) {
    if (is_one_of(container, "mpegts")) {  // which cannot say
        return av_match_name(avcodec_get_name(codec), "aac,ac3,eac3,mp2,mp3,opus") != 0;
    }
    // At the looser level, Matroska claims to take anything.
    const int level =
        is_one_of(container, "matroska") ? FF_COMPLIANCE_NORMAL : FF_COMPLIANCE_EXPERIMENTAL;
    return avformat_query_codec(&container, codec, level) > 0;
}

/// For containers whose usual codec is lossy, though their names do not imply it.
AVCodecID lossless_codec(const AVOutputFormat& container, const AVCodecContext& source) {
    if (is_one_of(container, "avi")) {
        return av_get_bytes_per_sample(source.sample_fmt) <= 2 ? AV_CODEC_ID_PCM_S16LE
                                                               : AV_CODEC_ID_PCM_S24LE;
    }
    if (is_one_of(container, "matroska")) {
        return AV_CODEC_ID_FLAC;
    }
    return is_one_of(container, "mp4,mov") ? AV_CODEC_ID_ALAC : AV_CODEC_ID_NONE;
}

const AVOutputFormat* container_for_extension(const Path& path) {
    return av_guess_format(nullptr, ("output" + path.extension().string()).c_str(), nullptr);
}

}  // namespace

bool is_own_container(const Input& input, const AVOutputFormat& container) {
    return input.is_one_of(container.name) ||
           (input.is_one_of("mov") && is_one_of(container, kQuickTimeFormats)) ||
           (input.is_one_of("ogg") && is_one_of(container, "oga,ogv,opus,spx")) ||
           (input.is_one_of("mpeg") && is_one_of(container, "vob,svcd,dvd")) ||
           (input.is_one_of("aac") && is_one_of(container, "adts"));
}

std::size_t transport_packet_bytes(const Input& input) {
    std::int64_t bytes = 0;
    if (input.is_one_of("mpegts")) {
        av_opt_get_int(input.format().priv_data, "ts_packetsize", 0, &bytes);
    }
    return static_cast<std::size_t>(bytes);
}

bool is_m2ts(const Input& input, const Path& output) {
    return keeps_format(input.path(), output) ? transport_packet_bytes(input) == 192
                                              : av_match_ext(output.c_str(), "m2ts,mts") != 0;
}

bool keeps_format(const Path& input, const Path& output) {
    return !output.has_extension() ||
           (!input.has_extension() && container_for_extension(output) == nullptr) ||
           av_strcasecmp(input.extension().c_str(), output.extension().c_str()) == 0;
}

const AVOutputFormat& choose_container(const Input& input, const Path& output) {
    const bool same = keeps_format(input.path(), output);
    const AVOutputFormat* container = container_for_extension(same ? input.path() : output);
    if (same && input.is_one_of("mp3")) {  // which reads every layer
        const bool is_layer2 = input.audio()[0]->codecpar->codec_id == AV_CODEC_ID_MP2;
        container = av_guess_format(is_layer2 ? "mp2" : "mp3", nullptr, nullptr);
    } else if (same && (container == nullptr || !is_own_container(input, *container))) {
        // The input has no extension, or a misleading one.
        const char* name = input.is_one_of("aac")        ? "adts"
                           : input.is_one_of("mov")      ? "mp4"
                           : input.is_one_of("matroska") ? "matroska"
                                                         : input.format().iformat->name;
        container = av_guess_format(name, nullptr, nullptr);
    } else if (container == nullptr && is_m2ts(input, output)) {
        container = av_guess_format("mpegts", nullptr, nullptr);
    }
    if (container == nullptr || container->audio_codec == AV_CODEC_ID_NONE ||
        (container->flags & AVFMT_NOFILE) != 0) {
        throw FileError(
            output, "FFmpeg cannot write audio in this format; choose another, as in -o NAME.wav");
    }
    return *container;
}

AVCodecID float_codec(const AVOutputFormat& container) {
    if (is_one_of(container, "wav,w64,caf,matroska")) {
        return AV_CODEC_ID_PCM_F32LE;
    }
    return is_one_of(container, "aiff,au,mov") ? AV_CODEC_ID_PCM_F32BE : AV_CODEC_ID_NONE;
}

AVCodecID choose_codec(const Input& input, const AVCodecContext& source,
                       const AVOutputFormat& container, const Path& output) {
    const bool usually_pcm = is_pcm(container.audio_codec);
    const bool refused =
        avformat_query_codec(&container, source.codec_id, FF_COMPLIANCE_EXPERIMENTAL) == 0 ||
        (is_one_of(container, "opus") && source.codec_id != AV_CODEC_ID_OPUS);
    const bool same = keeps_format(input.path(), output);
    const bool fits =
        same || (is_own_container(input, container) && !is_one_of(container, "mpegts"))
            ? !refused
            : takes(container, source.codec_id) && (!usually_pcm || is_pcm(source.codec_id));
    // Newer muxers put PCM in an MP4, in a form that older readers cannot play.
    if (fits && (same || !is_one_of(container, "mp4") || !is_pcm(source.codec_id))) {
        return source.codec_id;
    }
    if (is_lossless(source.codec_id) && !is_lossless(container.audio_codec)) {
        if (same) {
            throw FileError(input.path(),
                            fmt::format("FFmpeg cannot write its {} in this container; choose "
                                        "another, as in -o NAME.mkv",
                                        avcodec_get_name(source.codec_id)));
        }
        if (const AVCodecID codec = lossless_codec(container, source); codec != AV_CODEC_ID_NONE) {
            return codec;
        }
    }
    if (!usually_pcm || av_get_bytes_per_sample(source.sample_fmt) <= 2) {
        return container.audio_codec;
    }
    if (source.bits_per_raw_sample > 16 && source.bits_per_raw_sample <= 24) {
        return container.audio_codec == AV_CODEC_ID_PCM_S16BE ? AV_CODEC_ID_PCM_S24BE
                                                              : AV_CODEC_ID_PCM_S24LE;
    }
    return float_codec(container) != AV_CODEC_ID_NONE ? float_codec(container)
                                                      : container.audio_codec;
}

bool can_copy(const AVStream& stream, const AVOutputFormat& container) {
    const AVCodecParameters& codec = *stream.codecpar;
    if (codec.codec_type == AVMEDIA_TYPE_ATTACHMENT) {
        return is_one_of(container, "matroska");
    }
    if (is_cover(stream)) {
        const bool is_usual = av_match_name(avcodec_get_name(codec.codec_id), "mjpeg,png,bmp") != 0;
        return codec.width > 0 && is_one_of(container, is_usual ? "mp3,flac,aiff,matroska,mp4,ipod"
                                                                : "mp3,flac,aiff,matroska");
    }
    if (codec.codec_id == AV_CODEC_ID_NONE && codec.codec_type != AVMEDIA_TYPE_DATA) {
        return false;
    }
    if (codec.codec_type == AVMEDIA_TYPE_DATA) {
        return is_one_of(container, "mpegts") ||
               (is_one_of(container, "mov,mp4") && codec.codec_tag == MKTAG('g', 'p', 'm', 'd'));
    }
    if (is_one_of(container, "mp3,flac,aiff")) {  // their only pictures are covers
        return false;
    }
    // Some muxers cannot say what they take.
    const int answer = avformat_query_codec(&container, codec.codec_id, FF_COMPLIANCE_EXPERIMENTAL);
    return answer > 0 || (answer < 0 && is_one_of(container, "mpegts,mpeg,vob,mxf,ogv"));
}

std::int64_t lossy_bit_rate(const Input& input, const AVStream& stream) {
    if (is_lossless(stream.codecpar->codec_id)) {
        return 0;
    }
    const std::int64_t declared = stream.codecpar->bit_rate;
    if (!input.is_file() || (declared >= kLeastBitRate && !input.is_one_of("aac,ogg"))) {
        return declared;
    }
    Input again(input.path());
    again.keep_only(stream.index);
    double bits = 0;
    double seconds = 0;
    for (Packet packet; seconds < kSecondsToMeasure && (packet = again.read());) {
        if (packet->duration > 0) {
            bits += 8 * packet->size;
            seconds += static_cast<double>(packet->duration) * av_q2d(stream.time_base);
        }
    }
    return std::max(declared, seconds > 0 ? static_cast<std::int64_t>(bits / seconds) : 0);
}

}  // namespace leeward::media
