#include "media/format_choice.h"

#include <algorithm>

namespace leeward::media {
namespace {

constexpr double kSecondsToMeasure = 120;

bool takes(const AVOutputFormat& container, AVCodecID codec) {
    return avformat_query_codec(&container, codec, FF_COMPLIANCE_EXPERIMENTAL) > 0;
}

bool is_own_container(const Input& input, const AVOutputFormat& container) {
    const AVInputFormat& own = *input.format().iformat;
    return is_one_of(own, container.name) ||
           (is_one_of(own, "mov") && is_one_of(container, kQuickTimeFormats)) ||
           (is_one_of(own, "ogg") && is_one_of(container, "oga,ogv,opus,spx")) ||
           (is_one_of(own, "aac") && is_one_of(container, "adts"));
}

const AVOutputFormat* container_for_extension(const Path& path) {
    return av_guess_format(nullptr, ("output" + path.extension().string()).c_str(), nullptr);
}

}  // namespace

bool keeps_format(const Path& input, const Path& output) {
    return !output.has_extension() ||
           (!input.has_extension() && container_for_extension(output) == nullptr) ||
           av_strcasecmp(input.extension().c_str(), output.extension().c_str()) == 0;
}

const AVOutputFormat& choose_container(const Input& input, const Path& output) {
    const bool same = keeps_format(input.path(), output);
    const AVOutputFormat* container = container_for_extension(same ? input.path() : output);
    if (same && (container == nullptr || !is_own_container(input, *container))) {
        // The input has no extension, or a misleading one.
        const AVInputFormat& own = *input.format().iformat;
        const char* name = is_one_of(own, "aac")        ? "adts"
                           : is_one_of(own, "mov")      ? "mp4"
                           : is_one_of(own, "matroska") ? "matroska"
                                                        : own.name;
        container = av_guess_format(name, nullptr, nullptr);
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
                       const AVOutputFormat& container) {
    const bool usually_pcm = is_pcm(container.audio_codec);
    const bool refused =
        avformat_query_codec(&container, source.codec_id, FF_COMPLIANCE_EXPERIMENTAL) == 0 ||
        (is_one_of(container, "opus") && source.codec_id != AV_CODEC_ID_OPUS);
    if (is_own_container(input, container)
            ? !refused
            : takes(container, source.codec_id) && (!usually_pcm || is_pcm(source.codec_id))) {
        return source.codec_id;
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
        return is_one_of(container, "mp3,flac,aiff,matroska,mp4,ipod");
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
    if (!input.is_file() || (declared > 0 && !is_one_of(*input.format().iformat, "aac,ogg"))) {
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
