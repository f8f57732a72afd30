#include <algorithm>
#include <utility>

#include "media/format_choice.h"
#include "media/output.h"
#include "media/spools.h"
#include "splice/bare_stream.h"
#include "splice/flac.h"
#include "splice/mp4.h"
#include "splice/ogg.h"

namespace leeward::media {
namespace {

constexpr const char* kPcmFormats = "wav,w64,aiff,caf,au,nistsphere";
constexpr const char* kBareFormats = "mp3,aac,ac3,eac3";

class SplicedOutput : public Output {
public:
    SplicedOutput(const Input& input, const io::PendingFile& file)
        : source_(input.bytes().file()), spools_(file), file_(file) {}

    Encoder::Target target(const Decoder& source) override {
        const bool is_whole = source.input().framing() == Framing::kWhole;
        return {
            .path = file_.path(),
            .codec = source.codec().codec_id,
            .priming = is_whole ? Encoder::Priming::kReplacesSource : Encoder::Priming::kSkipped,
            .exact = true};
    }

    void note(const Decoder& /*decoder*/, const AVPacket& packet) override {
        first_packet_ = first_packet_ < 0 ? packet.pos : first_packet_;
    }

    void write(const Encoder& /*encoder*/, Packet packet) override { spools_.add(*packet); }

    void end(std::span<const Encoder* const> encoders, const io::Observer& observer) final {
        observer_ = observer;
        splice_in(encoders);
        splicer().finish();
        written_->close();
    }

protected:
    /// Applies the edits that remain.
    virtual void splice_in(std::span<const Encoder* const> encoders) = 0;

    splice::Splicer& splicer() {
        if (!splicer_) {
            written_.emplace(file_.open());
            splicer_.emplace(source_, [this](std::string_view bytes) {
                written_->write(bytes);
                observer_.progress(splicer_->progress());
            });
        }
        return *splicer_;
    }

    void apply(const splice::Edits& edits) {
        for (const splice::Edit& edit : edits) {
            splicer().apply(edit);
        }
    }

    const splice::Spool& packets_of(const Encoder& encoder) {
        return spools_.of(encoder.source().stream().index);
    }

    splice::Source source_;
    Spools spools_;
    std::int64_t first_packet_ = -1;  ///< Where it starts in the file.

private:
    const io::PendingFile& file_;
    io::Observer observer_;
    std::optional<io::File> written_;
    std::optional<splice::Splicer> splicer_;
};

/// The new samples are as long as the old, so they go straight to the file.
class PcmOutput final : public SplicedOutput {
public:
    using SplicedOutput::SplicedOutput;

    void write(const Encoder& /*encoder*/, Packet packet) override {
        if (position_ < 0) {
            position_ = first_packet_;
            for (splice::Edit& edit : splice::renew_chunks(source_)) {
                if (edit.old.offset < position_) {
                    splicer().apply(edit);
                } else {
                    after_samples_.push_back(std::move(edit));
                }
            }
        }
        splicer().apply(splice::overwrite(position_, std::string(bytes_of(*packet))));
        position_ += packet->size;
    }

private:
    void splice_in(std::span<const Encoder* const> /*encoders*/) override { apply(after_samples_); }

    std::int64_t position_ = -1;
    splice::Edits after_samples_;
};

class FlacOutput final : public SplicedOutput {
public:
    using SplicedOutput::SplicedOutput;

private:
    void splice_in(std::span<const Encoder* const> encoders) override {
        apply(splice::splice_flac(source_, encoders[0]->config(), packets_of(*encoders[0])));
    }
};

class OggOutput final : public SplicedOutput {
public:
    using SplicedOutput::SplicedOutput;

private:
    void splice_in(std::span<const Encoder* const> encoders) override {
        splice::splice_ogg(source_, encoders[0]->config(), packets_of(*encoders[0]), splicer());
    }
};

class BareOutput final : public SplicedOutput {
public:
    using SplicedOutput::SplicedOutput;

    void note(const Decoder& decoder, const AVPacket& packet) override {
        SplicedOutput::note(decoder, packet);
        note_progress(decoder);
        packet_end_ = std::max(packet_end_, packet.pos) + packet.size;  // a parser's places may lag
    }

    void write(const Encoder& encoder, Packet packet) override {
        const bool is_aac = encoder.codec().codec_id == AV_CODEC_ID_AAC;
        spools_.add(*packet, is_aac ? splice::adts_header(encoder.config(), packet->size) : "");
    }

private:
    /// What follows the last packet that gave samples is no sound, and so stays.
    void note_progress(const Decoder& decoder) {
        if (std::exchange(samples_, decoder.samples()) < decoder.samples()) {
            sound_end_ = packet_end_;
        }
    }

    void splice_in(std::span<const Encoder* const> encoders) override {
        note_progress(encoders[0]->source());
        apply(splice::splice_bare_stream(source_, {first_packet_, sound_end_ - first_packet_},
                                         packets_of(*encoders[0])));
    }

    std::int64_t samples_ = 0;
    std::int64_t packet_end_ = 0;
    std::int64_t sound_end_ = 0;
};

class Mp4Output final : public SplicedOutput {
public:
    using SplicedOutput::SplicedOutput;

    void note(const Decoder& decoder, const AVPacket& packet) override {
        OldTrack& track = old_[packet.stream_index];
        if (!is_pcm(decoder.codec().codec_id)) {
            track.marks.push_back({track.bytes, decoder.samples()});
        } else if (!track.ranges.empty() && track.ranges.back().end() == packet.pos) {
            track.ranges.back().size += packet.size;
        } else {
            track.ranges.push_back({packet.pos, packet.size});
        }
        track.bytes += packet.size;
    }

private:
    struct OldTrack {
        std::int64_t bytes = 0;
        std::vector<splice::NewMp4Sound::Mark> marks;
        std::vector<splice::Range> ranges;  ///< Of PCM, which is overwritten where it lies.
    };

    void splice_in(std::span<const Encoder* const> encoders) override {
        std::vector<splice::NewMp4Sound> sounds;
        splice::Edits overwrites;
        for (const Encoder* encoder : encoders) {
            const Decoder& decoder = encoder->source();
            const splice::Spool& packets = packets_of(*encoder);
            OldTrack& old = old_[decoder.stream().index];
            if (!is_pcm(decoder.codec().codec_id)) {
                old.marks.push_back({old.bytes, decoder.samples()});
                sounds.push_back({static_cast<std::uint32_t>(decoder.stream().id),
                                  &packets,
                                  {std::string(encoder->config()), encoder->codec().sample_rate,
                                   decoder.format().channels},
                                  std::move(old.marks)});
                continue;
            }
            if (packets.size() != old.bytes) {
                throw splice::Malformed("its PCM has packets that end within a sample");
            }
            std::int64_t done = 0;
            for (const splice::Range range : old.ranges) {
                overwrites.push_back({range, {}, &packets, {done, range.size}});
                done += range.size;
            }
        }
        apply(splice::splice_mp4(source_, sounds, std::move(overwrites)));
    }

    std::map<int, OldTrack> old_;
};

/// Whether every track has one of those codecs, where "pcm" is any that FFmpeg can write.
bool has_only(const Input& input, const char* codecs) {
    return std::ranges::all_of(input.audio(), [&](const AVStream* stream) {
        const AVCodecID codec = stream->codecpar->codec_id;
        const bool is_plain = is_pcm(codec) && avcodec_find_encoder(codec) != nullptr;
        return av_match_name(is_plain ? "pcm" : avcodec_get_name(codec), codecs) != 0;
    });
}

/// Otherwise an ADTS stream lists its channels in its first packet, and not in its headers.
bool has_numbered_channels(const Input& input) {
    const AVChannelLayout& layout = input.audio()[0]->codecpar->ch_layout;
    return layout.nb_channels <= 2 ||
           av_channel_layout_subset(&layout, ~std::uint64_t{0}) == AV_CH_LAYOUT_5POINT1_BACK;
}

}  // namespace

std::optional<Framing> framing_to_splice(const Input& input, const Path& output) {
    if (!input.is_file() || !keeps_format(input.path(), output)) {
        return std::nullopt;
    }
    if (input.is_one_of("mov") && input.bytes().movie() &&
        has_only(input, "pcm,aac,alac,flac,opus,ac3,eac3,mp3,mp2")) {
        return Framing::kWhole;
    }
    if (input.audio().size() > 1) {
        return std::nullopt;
    }
    if (input.is_one_of(kBareFormats) &&
        (!input.is_one_of("aac") || has_numbered_channels(input))) {
        return Framing::kWhole;
    }
    const splice::Source source(input.bytes().file());
    if ((input.is_one_of(kPcmFormats) && has_only(input, "pcm")) ||
        (input.is_one_of("flac") && splice::is_flac(source)) ||
        (input.is_one_of("ogg") && has_only(input, "opus,vorbis,flac") &&
         splice::find_ogg_pages(source).streams == 1)) {
        return Framing::kAudible;
    }
    return std::nullopt;
}

std::unique_ptr<Output> make_spliced_output(const Input& input, const io::PendingFile& file) {
    if (input.is_one_of("mov")) {
        return std::make_unique<Mp4Output>(input, file);
    }
    if (input.is_one_of(kBareFormats)) {
        return std::make_unique<BareOutput>(input, file);
    }
    if (input.is_one_of("flac")) {
        return std::make_unique<FlacOutput>(input, file);
    }
    if (input.is_one_of("ogg")) {
        return std::make_unique<OggOutput>(input, file);
    }
    return std::make_unique<PcmOutput>(input, file);
}

}  // namespace leeward::media
