#include "media/encoder_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "media/format_choice.h"

namespace leeward::media {
namespace {

constexpr std::int64_t kBitRateForEachChannel = 128000;  // where the source sets no standard

/// The sample formats and rates that an encoder takes. Each list is ended by an impossible value,
/// and is null if any will do.
struct Supported {
    const AVSampleFormat* formats;
    const int* rates;
};

Supported supported_by(const AVCodec& encoder) {
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(61, 13, 100)
    return {encoder.sample_fmts, encoder.supported_samplerates};
#else
    const auto list = [&](AVCodecConfig which) {
        const void* values = nullptr;
        avcodec_get_supported_config(nullptr, &encoder, which, 0, &values, nullptr);
        return values;
    };
    return {static_cast<const AVSampleFormat*>(list(AV_CODEC_CONFIG_SAMPLE_FORMAT)),
            static_cast<const int*>(list(AV_CODEC_CONFIG_SAMPLE_RATE))};
#endif
}

AVSampleFormat choose_sample_format(const AVCodec& encoder, const AVCodecContext& source) {
    // The source's own format, or else the finest.
    const auto merit = [&](AVSampleFormat format) {
        const AVSampleFormat packed = av_get_packed_sample_fmt(format);
        if (packed == av_get_packed_sample_fmt(source.sample_fmt) && is_lossless(encoder.id)) {
            return 100;
        }
        return av_get_bytes_per_sample(format) + (packed == AV_SAMPLE_FMT_FLT ? 10 : 0);
    };
    const AVSampleFormat* formats = supported_by(encoder).formats;
    AVSampleFormat best = formats[0];
    for (const AVSampleFormat* format = formats; *format != AV_SAMPLE_FMT_NONE; ++format) {
        best = merit(*format) > merit(best) ? *format : best;
    }
    return best;
}

/// The source's rate, or else the lowest above it, or else the highest.
int choose_sample_rate(const AVCodec& encoder, int source) {
    const int* rates = supported_by(encoder).rates;
    if (rates == nullptr) {
        return source;
    }
    const auto cost = [&](int rate) { return std::pair(rate < source, std::abs(rate - source)); };
    int best = rates[0];
    for (const int* rate = rates; *rate != 0; ++rate) {
        best = cost(*rate) < cost(best) ? *rate : best;
    }
    return best;
}

/// The lowest that the standard allows from `wanted` up, or else the highest.
std::int64_t mpeg_bit_rate(const AVCodecContext& codec, std::int64_t wanted) {
    using Rates = std::array<std::int64_t, 14>;
    constexpr Rates kHalfRate{8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160};
    constexpr Rates kLayer2{32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384};
    constexpr Rates kLayer3{32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320};
    const Rates& full_rate = codec.codec_id == AV_CODEC_ID_MP2 ? kLayer2 : kLayer3;
    const Rates& rates = codec.sample_rate < 32000 ? kHalfRate : full_rate;
    return 1000 * *std::lower_bound(rates.begin(), rates.end() - 1, wanted / 1000);
}

void choose_bit_rate(AVCodecContext& codec, std::int64_t source_rate) {
    const std::int64_t channels = codec.ch_layout.nb_channels;
    const std::int64_t source = source_rate > 0 ? source_rate : kBitRateForEachChannel * channels;
    // A free rate gets a margin, since encoders undershoot and this is a second generation.
    const std::int64_t with_margin = source + source / 8;
    switch (codec.codec_id) {
        case AV_CODEC_ID_MP3:
        case AV_CODEC_ID_MP2:
            codec.bit_rate = mpeg_bit_rate(codec, source);
            break;
        case AV_CODEC_ID_OPUS:
            codec.bit_rate = std::min(with_margin, 256000 * channels);
            av_opt_set(codec.priv_data, "vbr", "off", 0);
            break;
        case AV_CODEC_ID_VORBIS: {
            // Its bit-rate modes refuse most rates, so use its quality scale: about 48 kbit/s for
            // each channel at 3, and a fifth more a step, at 44.1 kHz.
            const double bits_per_sample = static_cast<double>(with_margin) /
                                           static_cast<double>(channels * codec.sample_rate);
            const double quality =
                std::clamp(4 + std::log(bits_per_sample / 1.09) / std::log(1.2), 3.0, 10.0);
            codec.flags |= AV_CODEC_FLAG_QSCALE;
            codec.global_quality = static_cast<int>(std::ceil(quality)) * FF_QP2LAMBDA;
            break;
        }
        case AV_CODEC_ID_AAC:
            // Below this, the source is HE-AAC, which FFmpeg reads but cannot write.
            codec.bit_rate = std::max(with_margin, channels * std::min(codec.sample_rate, 48000));
            if (codec.bit_rate >= 64000 * channels) {
                // FFmpeg's manual: from here up it is the better coder, and much faster.
                av_opt_set(codec.priv_data, "aac_coder", "fast", 0);
            }
            break;
        default:
            codec.bit_rate = source;
    }
}

/// The level of dialogue in dB, by which players turn a track down. ATSC A/52, 5.3.2 and E.1.2.2.
int dialogue_level(std::string_view frame) {
    const std::uint64_t header = splice::big(frame, 0, 8);
    const auto bits = [&](unsigned first, unsigned count) {
        return static_cast<int>(header << first >> (64 - count));
    };
    unsigned at = 45;  // in E-AC-3
    if (bits(40, 5) <= 10) {
        const int mode = bits(48, 3);  // the channels decide which mixing levels come first
        const std::array present{mode % 2 == 1 && mode != 1, mode >= 4, mode == 2};
        at = 52 + 2 * static_cast<unsigned>(std::ranges::count(present, true));
    }
    return bits(at, 5) == 0 ? -31 : -bits(at, 5);
}

/// For a codec that is the source's own.
void imitate(const Decoder& source, AVCodecContext& codec) {
    const int frame = source.timing().longest_frame;
    if (!is_lossless(codec.codec_id) && codec.codec_id != AV_CODEC_ID_OPUS) {
        // Encoders cut the treble by their bit rate. What the source lacks there costs nothing.
        codec.cutoff = codec.sample_rate / 2;
    }
    if (codec.codec_id == AV_CODEC_ID_FLAC) {
        codec.frame_size = frame >= 16 ? frame : 0;
        if (const int bits = flac_depth(*source.stream().codecpar); bits != 16 && bits != 24) {
            codec.sample_fmt = AV_SAMPLE_FMT_S32;
            codec.bits_per_raw_sample = bits;
        }
    } else if (codec.codec_id == AV_CODEC_ID_OPUS) {
        if (std::ranges::count(std::array{480, 1920, 2880}, frame) > 0) {  // 960 is the default
            av_opt_set_int(codec.priv_data, "frame_duration", frame / 48, 0);
        }
        if (opus_family(*source.stream().codecpar) > 1) {  // each channel is a stream of its own
            av_opt_set_int(codec.priv_data, "mapping_family", 255, 0);
        }
    } else if (codec.codec_id == AV_CODEC_ID_AC3 || codec.codec_id == AV_CODEC_ID_EAC3) {
        if (source.first_bytes().size() >= 8 && source.first_bytes().starts_with("\x0B\x77")) {
            av_opt_set_int(codec.priv_data, "dialnorm", dialogue_level(source.first_bytes()), 0);
        }
    }
}

}  // namespace

Owned<AVCodecContext> configure_encoder(const Decoder& source, AVCodecID id, const Path& output) {
    const AVCodec* encoder = avcodec_find_encoder(id);
    if (encoder == nullptr) {
        throw FileError(
            output,
            fmt::format("FFmpeg cannot encode {}; choose another format, as in -o NAME.flac",
                        avcodec_get_name(id)));
    }
    const AVCodecContext& from = source.codec();
    Owned<AVCodecContext> codec = own(avcodec_alloc_context3(encoder));
    codec->sample_fmt = choose_sample_format(*encoder, from);
    codec->sample_rate = choose_sample_rate(*encoder, source.format().sample_rate);
    codec->time_base = {1, codec->sample_rate};
    codec->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    check(av_channel_layout_copy(&codec->ch_layout, &from.ch_layout), output, "cannot be written");
    if (from.ch_layout.order != AV_CHANNEL_ORDER_NATIVE && !is_pcm(id)) {
        av_channel_layout_uninit(&codec->ch_layout);
        av_channel_layout_default(&codec->ch_layout, from.ch_layout.nb_channels);
    }
    if (av_get_bytes_per_sample(codec->sample_fmt) > 2) {
        // Of 32-bit integers, FFmpeg's FLAC and ALAC keep 24 bits.
        const bool is_24 = (id == AV_CODEC_ID_FLAC || id == AV_CODEC_ID_ALAC);
        codec->bits_per_raw_sample = is_24 ? 24 : from.bits_per_raw_sample;
    }
    if (!is_lossless(id)) {
        choose_bit_rate(*codec, lossy_bit_rate(source.input(), source.stream()));
    }
    if (id == from.codec_id) {
        imitate(source, *codec);
    }
    return codec;
}

bool is_odd_flac(const AVCodecContext& codec) {
    return codec.codec_id == AV_CODEC_ID_FLAC && codec.sample_fmt == AV_SAMPLE_FMT_S32 &&
           codec.bits_per_raw_sample != 24;
}

int integer_depth(const AVCodecContext& codec) {
    const AVSampleFormat format = av_get_packed_sample_fmt(codec.sample_fmt);
    if (format == AV_SAMPLE_FMT_FLT || format == AV_SAMPLE_FMT_DBL) {
        return 0;
    }
    const int stored =
        is_lossless(codec.codec_id) ? av_get_exact_bits_per_sample(codec.codec_id) : 0;
    const int declared = stored > 0 ? stored : codec.bits_per_raw_sample;
    return declared > 0 ? declared : 8 * av_get_bytes_per_sample(format);
}

int opus_family(const AVCodecParameters& codec) {
    return codec.codec_id == AV_CODEC_ID_OPUS && codec.extradata_size > kOpusFamilyByte
               ? codec.extradata[kOpusFamilyByte]
               : 0;
}

}  // namespace leeward::media
