#include "media/muxer.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "media/base64.h"
#include "media/format_choice.h"
#include "media/losses.h"

namespace leeward::media {
namespace {

/// Timecode and chapter tracks, which the muxer makes again from the tags and the chapter list.
bool is_remade(const AVStream& stream, const AVOutputFormat& container) {
    const std::uint32_t tag = stream.codecpar->codec_tag;
    return stream.codecpar->codec_type == AVMEDIA_TYPE_DATA &&
           is_one_of(container, kQuickTimeFormats) &&
           (tag == MKTAG('t', 'm', 'c', 'd') || tag == MKTAG('t', 'e', 'x', 't'));
}

/// Phones write tags such as com.apple.quicktime.location.ISO6709, which need another kind of box.
bool has_keyed_tags(const AVDictionary* tags) {
    return av_dict_get(tags, "com.", nullptr, AV_DICT_IGNORE_SUFFIX) != nullptr;
}

constexpr const char* kPictureTag = "METADATA_BLOCK_PICTURE";
constexpr const char* kOggFormats = "ogg,oga,ogv,opus";

/// Ogg keeps a cover in a tag, as a FLAC picture block (RFC 9639, 8.8).
std::string as_picture_tag(const AVStream& cover) {
    std::string block;
    const auto add_number = [&](std::size_t number) {
        for (const unsigned shift : {24U, 16U, 8U, 0U}) {
            block += static_cast<char>(number >> shift);
        }
    };
    const auto add_bytes = [&](std::string_view bytes) {
        add_number(bytes.size());
        block += bytes;
    };
    const AVCodecParameters& codec = *cover.codecpar;
    const AVCodecDescriptor* kind = avcodec_descriptor_get(codec.codec_id);
    const char* const* types = kind != nullptr ? kind->mime_types : nullptr;
    const AVDictionaryEntry* title = av_dict_get(cover.metadata, "title", nullptr, 0);
    add_number(3);  // the front cover
    add_bytes(types != nullptr ? types[0] : "image/");
    add_bytes(title != nullptr ? title->value : "");
    std::ranges::for_each(std::array{codec.width, codec.height, 0, 0}, add_number);
    add_bytes({reinterpret_cast<const char*>(cover.attached_pic.data),
               static_cast<std::size_t>(cover.attached_pic.size)});
    return base64(block);
}

/// Rotation, HDR and spherical data. From FFmpeg 6.1 they come with the codec parameters.
void copy_side_data([[maybe_unused]] const AVStream& from, [[maybe_unused]] AVStream& to) {
#if LIBAVFORMAT_VERSION_INT < AV_VERSION_INT(60, 15, 100)
    for (const AVPacketSideData& side :
         std::span(from.side_data, static_cast<std::size_t>(from.nb_side_data))) {
        std::uint8_t* bytes = av_stream_new_side_data(&to, side.type, side.size);
        if (bytes == nullptr) {
            throw std::bad_alloc();
        }
        std::memcpy(bytes, side.data, side.size);
    }
#endif
}

void drop_stale_tags(AVDictionary*& tags) {
    for (const auto& [key, value] : tags_of(tags)) {
        if (is_stale_tag(key)) {
            av_dict_set(&tags, key.c_str(), nullptr, 0);
        }
    }
}

/// FFmpeg writes an ASF's creation date, but does not read it. ASF specification, 3.2.
void add_asf_date(const Input& input, AVDictionary*& tags) {
    constexpr std::string_view kFileProperties = "\xA1\xDC\xAB\x8C\x47\xA9\xCF\x11";
    constexpr std::uint64_t kSecondsFrom1601To1970 = 11644473600;
    const std::string header = input.bytes().file().bytes_at(0, 1 << 20);
    const std::size_t at = header.find(kFileProperties);
    if (at == std::string::npos || at + 56 > header.size()) {
        return;
    }
    const std::uint64_t microseconds = splice::little(header, at + 48, 8) / 10;
    if (const std::uint64_t seconds = microseconds / 1000000; seconds > kSecondsFrom1601To1970) {
        const std::string date =
            fmt::format("{:%FT%T}.{:06}Z",
                        fmt::gmtime(static_cast<std::time_t>(seconds - kSecondsFrom1601To1970)),
                        microseconds % 1000000);
        av_dict_set(&tags, "creation_time", date.c_str(), AV_DICT_DONT_OVERWRITE);
    }
}

/// Vorbis and WMA stamp their packets only roughly, and new ones do not start where the old did.
double clock_tolerance(const Decoder& source, bool same_format) {
    if (av_match_name(avcodec_get_name(source.codec().codec_id), "vorbis,wmav1,wmav2,wmapro") !=
        0) {
        return 0.03;
    }
    return same_format ? 0 : 0.001;  // another container need not inherit Matroska's rounding
}

}  // namespace

Muxer::Muxer(const Input& input, const io::PendingFile& file, Content content,
             io::Observer observer)
    : input_(input),
      file_(file),
      content_(content),
      observer_(std::move(observer)),
      container_(choose_container(input, file.path())),
      same_format_(keeps_format(input.path(), file.path())) {
    AVFormatContext* format = nullptr;
    check(avformat_alloc_output_context2(&format, &container_, nullptr,
                                         ("output" + file.path().extension().string()).c_str()));
    format_ = own(format);
    format->flags |= AVFMT_FLAG_BITEXACT;  // no random identifiers
    format->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    if (same_format_ && is_one_of(container_, "matroska,webm")) {
        format->avoid_negative_ts = 0;  // priming before 0 must not move every stream
    }
    copy_tags(input.format().metadata, format->metadata);
    if (input.format().nb_programs > 0 && is_one_of(container_, "mpegts")) {
        copy_tags(input.format().programs[0]->metadata, format->metadata);
    }
    if (input.is_one_of("asf") && is_one_of(container_, "asf")) {
        add_asf_date(input, format->metadata);
    }
    drop_stale_tags(format->metadata);
    copy_chapters();
}

Encoder::Target Muxer::target(const Decoder& source) const {
    const AVStream& stream = source.stream();
    Encoder::Target target{
        .path = file_.path(),
        .codec = content_ == Content::kResidue ? float_codec(container_) : AV_CODEC_ID_NONE,
        .global_header = (container_.flags & AVFMT_GLOBALHEADER) != 0,
        .priming = Encoder::Priming::kReplacesSource,
        .exact = content_ == Content::kEverything};
    if (target.codec == AV_CODEC_ID_NONE) {
        target.codec = choose_codec(input_, source.codec(), container_, file_.path());
    }
    if (is_one_of(container_, kQuickTimeFormats)) {
        target.priming = Encoder::Priming::kEditList;
    } else if (av_match_name(avcodec_get_name(target.codec), "opus,vorbis") != 0 ||
               (is_one_of(container_, "mp3") && file_.is_file()) ||
               input_.framing() == Framing::kWhole) {
        target.priming = Encoder::Priming::kSkipped;
    }
    const bool has_company =
        std::ranges::any_of(streams(input_.format()), [&](const AVStream* other) {
            return other != &stream && !is_cover(*other) &&
                   (is_audio(*other) ||
                    (content_ == Content::kEverything && can_copy(*other, container_)));
        });
    if (has_company || (same_format_ && !is_one_of(container_, "ogg,oga,opus"))) {
        target.clock_tolerance_seconds = clock_tolerance(source, same_format_);
        if (input_.is_one_of("mov") && input_.framing() == Framing::kAudible &&
            stream.duration > 0 && stream.start_time != AV_NOPTS_VALUE) {
            target.end_seconds =
                static_cast<double>(stream.start_time + stream.duration) * av_q2d(stream.time_base);
        }
    }
    return target;
}

void Muxer::begin(std::span<const Encoder* const> encoders) {
    for (const AVStream* stream : streams(input_.format())) {
        const auto encoder = std::ranges::find(encoders, stream->index, [](const Encoder* each) {
            return each->source().stream().index;
        });
        if (encoder != encoders.end()) {
            add_audio(**encoder);
        } else if (content_ == Content::kEverything) {
            add_copy(*stream);
        }
    }
    write_header();
}

void Muxer::add_audio(const Encoder& encoder) {
    const AVStream& stream = encoder.source().stream();
    AVStream& made = add_stream(stream);
    check(avcodec_parameters_from_context(made.codecpar, &encoder.codec()));
    made.time_base = encoder.codec().time_base;
    drop_stale_tags(made.metadata);
    // Ogg keeps its tags on the track, and other audio formats on the file.
    if (input_.is_one_of("ogg") && !is_one_of(container_, kOggFormats)) {
        copy_tags(made.metadata, format_->metadata);
    }
}

void Muxer::add_copy(const AVStream& stream) {
    if (is_remade(stream, container_)) {
        return;
    }
    const AVCodecParameters& from = *stream.codecpar;
    if (is_cover(stream) && is_one_of(container_, kOggFormats) &&
        av_dict_get(format_->metadata, kPictureTag, nullptr, 0) == nullptr) {
        check(av_dict_set(&format_->metadata, kPictureTag, as_picture_tag(stream).c_str(), 0));
        return;
    }
    if (!can_copy(stream, container_)) {
        if (is_audio(stream) && same_format_) {
            throw FileError(input_.path(),
                            fmt::format("{} can be neither cleaned nor copied by FFmpeg; to do "
                                        "without it, choose another format, as in -o NAME.mov",
                                        describe(stream)));
        }
        observer_.warn(io::about(input_.path(),
                                 fmt::format("{} is left out, since FFmpeg cannot write it to {}",
                                             describe(stream), container_.name)));
        return;
    }
    AVStream& made = add_stream(stream);
    check(avcodec_parameters_copy(made.codecpar, &from));
    if (container_.codec_tag == nullptr ||
        av_codec_get_id(container_.codec_tag, from.codec_tag) != from.codec_id) {
        made.codecpar->codec_tag = 0;
    }
    made.time_base = stream.time_base;
    made.avg_frame_rate = stream.avg_frame_rate;
    made.r_frame_rate = stream.r_frame_rate;
    // The container's shape of a pixel overrides the codec's, and muxers want the two to agree.
    made.sample_aspect_ratio = made.codecpar->sample_aspect_ratio =
        stream.sample_aspect_ratio.num != 0 ? stream.sample_aspect_ratio : from.sample_aspect_ratio;
    copy_side_data(stream, made);
    if (is_cover(stream) && is_one_of(container_, "matroska")) {
        attach(stream, made);
    } else {
        copied_.insert(stream.index);
    }
}

void Muxer::write_header() {
    io_ = open_output(file_.scratch(), file_.path());
    format_->pb = io_.get();
    AVDictionary* options = nullptr;
    av_dict_set(&options, "rf64", file_.is_file() ? "auto" : "never", 0);
    if (is_one_of(container_, "aiff")) {
        av_dict_set(&options, "write_id3v2", "1", 0);
    }
    if (has_keyed_tags(format_->metadata)) {
        av_dict_set(&options, "movflags", "+use_metadata_tags", AV_DICT_APPEND);
    }
    if (!file_.is_file()) {
        av_dict_set(&options, "movflags", "+frag_keyframe+delay_moov", AV_DICT_APPEND);
    }
    if (is_one_of(container_, "mpegts")) {
        av_dict_set_int(&options, "mpegts_m2ts_mode", is_m2ts(input_, file_.path()) ? 1 : 0, 0);
        av_dict_set_int(&options, "mpegts_copyts", same_format_ ? 1 : 0, 0);
    }
    const int status = avformat_write_header(format_.get(), &options);
    av_dict_free(&options);
    media::check(status, file_.path(),
                 fmt::format("cannot be written as {}; choose another format", container_.name));
}

void Muxer::write(Packet packet) {
    Made& made = made_.at(packet->stream_index);
    const AVStream& stream = *made.stream;
    packet->stream_index = stream.index;
    av_packet_rescale_ts(packet.get(), packet->time_base, stream.time_base);
    packet->time_base = stream.time_base;
    if (is_audio(stream) && packet->dts != AV_NOPTS_VALUE) {
        const AVCodecParameters& codec = *stream.codecpar;
        if (LIBAVFORMAT_VERSION_MAJOR < 60 && codec.codec_id == AV_CODEC_ID_OPUS &&
            is_one_of(container_, "matroska,webm")) {
            // Readers take the priming off each timestamp, and this muxer does not put it on.
            packet->dts +=
                av_rescale_q(codec.initial_padding, {1, codec.sample_rate}, stream.time_base);
        }
        // Where the source's clock steps back, as between joined clips, a muxer's must not.
        const std::int64_t least_step = (container_.flags & AVFMT_TS_NONSTRICT) != 0 ? 0 : 1;
        packet->pts = packet->dts = made.last_time =
            std::max(packet->dts, made.last_time + least_step);
    }
    made.bytes += packet->size;
    check(av_interleaved_write_frame(format_.get(), packet.get()));
}

void Muxer::end() {
    check(av_write_trailer(format_.get()));
    close_io(std::move(io_), file_.path());
    if (content_ == Content::kResidue || !file_.is_file()) {
        return;
    }
    std::vector<WrittenStream> written;
    written.reserve(made_.size());
    for (const auto& [index, made] : made_) {
        written.push_back({input_.format().streams[index], made.stream, made.bytes});
    }
    for (const std::string& loss : find_losses(input_, file_, written)) {
        observer_.warn(io::about(input_.path(), loss));
    }
}

void Muxer::copy_tags(const AVDictionary* from, AVDictionary*& to) const {
    check(av_dict_copy(&to, from, 0));
    for (const char* container_field : {"major_brand", "minor_version", "compatible_brands"}) {
        av_dict_set(&to, container_field, nullptr, 0);
    }
}

void Muxer::copy_chapters() {
    for (const AVChapter* from : std::span(input_.format().chapters, input_.format().nb_chapters)) {
        auto* chapter = static_cast<AVChapter*>(av_memdup(from, sizeof(AVChapter)));
        check(chapter == nullptr ? AVERROR(ENOMEM) : 0);
        chapter->metadata = nullptr;
        int count = static_cast<int>(format_->nb_chapters);
        check(av_dynarray_add_nofree(&format_->chapters, &count, chapter));
        ++format_->nb_chapters;
        copy_tags(from->metadata, chapter->metadata);
    }
}

AVStream& Muxer::add_stream(const AVStream& like) {
    AVStream* stream = avformat_new_stream(format_.get(), nullptr);
    if (stream == nullptr) {
        throw std::bad_alloc();
    }
    stream->id = is_one_of(container_, "mpegts") && same_format_ ? like.id : 0;
    stream->disposition = like.disposition;
    copy_tags(like.metadata, stream->metadata);
    made_[like.index] = {stream};
    return *stream;
}

/// Matroska's covers are read as pictures, but must be written as attachments.
void Muxer::attach(const AVStream& cover, AVStream& made) const {
    AVCodecParameters& codec = *made.codecpar;
    codec.codec_type = AVMEDIA_TYPE_ATTACHMENT;
    av_freep(&codec.extradata);
    codec.extradata_size = cover.attached_pic.size;
    codec.extradata = static_cast<std::uint8_t*>(
        av_memdup(cover.attached_pic.data,
                  static_cast<std::size_t>(codec.extradata_size) + AV_INPUT_BUFFER_PADDING_SIZE));
    check(codec.extradata == nullptr ? AVERROR(ENOMEM) : 0);
    made.disposition = 0;
    av_dict_set(&made.metadata, "filename",
                codec.codec_id == AV_CODEC_ID_PNG ? "cover.png" : "cover.jpg",
                AV_DICT_DONT_OVERWRITE);
}

}  // namespace leeward::media
