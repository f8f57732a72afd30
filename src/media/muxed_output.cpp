#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <utility>

#include "media/base64.h"
#include "media/format_choice.h"
#include "media/output.h"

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
    const char* const* types = avcodec_descriptor_get(codec.codec_id)->mime_types;
    const AVDictionaryEntry* title = av_dict_get(cover.metadata, "title", nullptr, 0);
    add_number(3);  // the front cover
    add_bytes(types != nullptr ? types[0] : "image/");
    add_bytes(title != nullptr ? title->value : "");
    std::ranges::for_each(std::array{codec.width, codec.height, 0, 0}, add_number);
    add_bytes({reinterpret_cast<const char*>(cover.attached_pic.data),
               static_cast<std::size_t>(cover.attached_pic.size)});
    return base64(block);
}

class MuxedOutput final : public Output {
public:
    MuxedOutput(const Input& input, const io::PendingFile& file, Content content, Warn warn)
        : input_(input),
          file_(file),
          content_(content),
          warn_(std::move(warn)),
          container_(choose_container(input, file.path())) {
        AVFormatContext* format = nullptr;
        check(avformat_alloc_output_context2(
            &format, &container_, nullptr, ("output" + file.path().extension().string()).c_str()));
        format_ = own(format);
        format->flags |= AVFMT_FLAG_BITEXACT;  // no random identifiers
        format->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
        copy_tags(input.format().metadata, format->metadata);
        copy_chapters();
    }

    Encoder& add_audio(const AVStream& stream, const Decoder& decoder) override {
        AVCodecID codec =
            content_ == Content::kResidue ? float_codec(container_) : AV_CODEC_ID_NONE;
        if (codec == AV_CODEC_ID_NONE) {
            codec = choose_codec(input_, decoder.codec(), container_);
        }
        const bool has_company =
            std::ranges::any_of(streams(input_.format()), [&](const AVStream* other) {
                return other != &stream && !is_cover(*other) &&
                       (is_audio(*other) ||
                        (content_ == Content::kEverything && can_copy(*other, container_)));
            });
        const bool states_end = is_one_of(*input_.format().iformat, "mov") && stream.duration > 0 &&
                                stream.start_time != AV_NOPTS_VALUE;
        const bool keeps_clock = has_company || (keeps_format(input_.path(), file_.path()) &&
                                                 !is_one_of(container_, "ogg,oga,opus"));
        Encoder& encoder = encoders_.emplace_back(
            decoder, Encoder::Target{.path = file_.path(),
                                     .container = &container_,
                                     .codec = codec,
                                     .bit_rate = lossy_bit_rate(input_, stream),
                                     .seekable = file_.is_file(),
                                     .keeps_clock = keeps_clock,
                                     .end_seconds = states_end && keeps_clock
                                                        ? static_cast<double>(stream.start_time +
                                                                              stream.duration) *
                                                              av_q2d(stream.time_base)
                                                        : 0});
        AVStream& made = add_stream(stream);
        check(avcodec_parameters_from_context(made.codecpar, &encoder.codec()));
        made.time_base = encoder.codec().time_base;
        // Ogg keeps its tags on the track, and other audio formats on the file.
        if (is_one_of(*input_.format().iformat, "ogg") && !is_one_of(container_, kOggFormats)) {
            copy_tags(stream.metadata, format_->metadata);
        }
        return encoder;
    }

    bool add_copy(const AVStream& stream) override {
        if (is_remade(stream, container_)) {
            return false;
        }
        const AVCodecParameters& from = *stream.codecpar;
        if (is_cover(stream) && is_one_of(container_, kOggFormats) &&
            av_dict_get(format_->metadata, kPictureTag, nullptr, 0) == nullptr) {
            check(av_dict_set(&format_->metadata, kPictureTag, as_picture_tag(stream).c_str(), 0));
            return false;
        }
        if (!can_copy(stream, container_)) {
            std::array<char, AV_FOURCC_MAX_STRING_SIZE> tag{};
            const char* kind = av_get_media_type_string(from.codec_type);
            warn_(fmt::format(
                "{}: stream {} ({}, {}) is left out, since FFmpeg cannot write it to {}",
                input_.path().string(), stream.index, kind != nullptr ? kind : "unknown",
                from.codec_id != AV_CODEC_ID_NONE
                    ? avcodec_get_name(from.codec_id)
                    : av_fourcc_make_string(tag.data(), from.codec_tag),
                container_.name));
            return false;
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
        made.sample_aspect_ratio = stream.sample_aspect_ratio;
        copy_side_data(stream, made);
        if (is_cover(stream) && is_one_of(container_, "matroska")) {
            attach(stream, made);
            return false;
        }
        return true;
    }

    void begin() override {
        io_ = open_io(file_.scratch(), AVIO_FLAG_WRITE, file_.path());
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
        const int status = avformat_write_header(format_.get(), &options);
        av_dict_free(&options);
        check(status);
    }

    void write(Packet packet) override {
        const AVStream& stream = *made_.at(packet->stream_index);
        packet->stream_index = stream.index;
        av_packet_rescale_ts(packet.get(), packet->time_base, stream.time_base);
        packet->time_base = stream.time_base;
        check(av_interleaved_write_frame(format_.get(), packet.get()));
    }

    void end() override {
        check(av_write_trailer(format_.get()));
        close_io(std::move(io_), file_.path());
    }

private:
    void check(int status) const { media::check(status, file_.path(), "cannot be written"); }

    void copy_tags(const AVDictionary* from, AVDictionary*& to) const {
        check(av_dict_copy(&to, from, 0));
        for (const char* container_field : {"major_brand", "minor_version", "compatible_brands"}) {
            av_dict_set(&to, container_field, nullptr, 0);
        }
    }

    void copy_chapters() {
        for (const AVChapter* from :
             std::span(input_.format().chapters, input_.format().nb_chapters)) {
            auto* chapter = static_cast<AVChapter*>(av_memdup(from, sizeof(AVChapter)));
            check(chapter == nullptr ? AVERROR(ENOMEM) : 0);
            chapter->metadata = nullptr;
            int count = static_cast<int>(format_->nb_chapters);
            check(av_dynarray_add_nofree(&format_->chapters, &count, chapter));
            ++format_->nb_chapters;
            copy_tags(from->metadata, chapter->metadata);
        }
    }

    AVStream& add_stream(const AVStream& like) {
        AVStream* stream = avformat_new_stream(format_.get(), nullptr);
        if (stream == nullptr) {
            throw std::bad_alloc();
        }
        stream->id = is_one_of(container_, "mpegts") && keeps_format(input_.path(), file_.path())
                         ? like.id
                         : 0;
        stream->disposition = like.disposition;
        copy_tags(like.metadata, stream->metadata);
        made_[like.index] = stream;
        return *stream;
    }

    /// Rotation, HDR and spherical data. From FFmpeg 6.1 they come with the codec parameters.
    static void copy_side_data([[maybe_unused]] const AVStream& from,
                               [[maybe_unused]] AVStream& to) {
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

    /// Matroska's covers are read as pictures, but must be written as attachments.
    void attach(const AVStream& cover, AVStream& made) const {
        AVCodecParameters& codec = *made.codecpar;
        codec.codec_type = AVMEDIA_TYPE_ATTACHMENT;
        av_freep(&codec.extradata);
        codec.extradata_size = cover.attached_pic.size;
        codec.extradata = static_cast<std::uint8_t*>(av_memdup(
            cover.attached_pic.data,
            static_cast<std::size_t>(codec.extradata_size) + AV_INPUT_BUFFER_PADDING_SIZE));
        check(codec.extradata == nullptr ? AVERROR(ENOMEM) : 0);
        made.disposition = 0;
        av_dict_set(&made.metadata, "filename",
                    codec.codec_id == AV_CODEC_ID_PNG ? "cover.png" : "cover.jpg",
                    AV_DICT_DONT_OVERWRITE);
    }

    const Input& input_;
    const io::PendingFile& file_;
    Content content_;
    Warn warn_;
    const AVOutputFormat& container_;
    Owned<AVIOContext> io_;
    Owned<AVFormatContext> format_;
    std::deque<Encoder> encoders_;
    std::map<int, const AVStream*> made_;  ///< By the input's stream index.
};

}  // namespace

std::unique_ptr<Output> make_muxed_output(const Input& input, const io::PendingFile& file,
                                          Content content, Warn warn) {
    return std::make_unique<MuxedOutput>(input, file, content, std::move(warn));
}

}  // namespace leeward::media
