#include <algorithm>
#include <limits>

#include "media/format_choice.h"
#include "media/muxer.h"
#include "media/output.h"
#include "media/spools.h"
#include "splice/transport_stream.h"

namespace leeward::media {
namespace {

/// Writes as it reads: for a pipe, and where one track is all that is written.
class StreamedOutput final : public Output {
public:
    StreamedOutput(const Input& input, const io::PendingFile& file, const io::Observer& observer)
        : muxer_(input, file, Content::kEverything, observer) {}

    bool keeps_calm_tracks() const override { return false; }
    Encoder::Target target(const Decoder& source) override { return muxer_.target(source); }
    void begin(std::span<const Encoder* const> encoders) override { muxer_.begin(encoders); }
    bool copies(int stream_index) const override { return muxer_.copies(stream_index); }
    void copy(Packet packet) override { muxer_.write(std::move(packet)); }
    void write(const Encoder& /*encoder*/, Packet packet) override {
        muxer_.write(std::move(packet));
    }
    void end(std::span<const Encoder* const> /*encoders*/,
             const io::Observer& /*observer*/) override {
        muxer_.end();
    }

private:
    Muxer muxer_;
};

/// Gives a track's new packets back in order.
class Replay {
public:
    Replay(const Encoder& encoder, const splice::Spool& spool)
        : encoder_(&encoder), spool_(&spool) {
        load();
    }

    /// Infinite at the end.
    double due_seconds() const {
        return next_ < spool_->count()
                   ? static_cast<double>(entry_.time) / encoder_->codec().sample_rate
                   : std::numeric_limits<double>::infinity();
    }

    Packet take() {
        Packet packet = make_packet(spool_->bytes(entry_.offset, entry_.size));
        packet->stream_index = encoder_->source().stream().index;
        packet->time_base = encoder_->codec().time_base;
        packet->pts = packet->dts = entry_.time;
        packet->duration = entry_.duration;
        if (entry_.padding > 0) {
            set_skips(*packet, {.end = entry_.padding});
        }
        ++next_;
        load();
        return packet;
    }

private:
    void load() { entry_ = next_ < spool_->count() ? (*spool_)[next_] : splice::Spool::Entry(); }

    const Encoder* encoder_;
    const splice::Spool* spool_;
    std::int64_t next_ = 0;
    splice::Spool::Entry entry_;
};

/// Cleaning holds audio back by many seconds. So that the picture need not wait in memory, and
/// since a calm track is known only at its end, the file is read again once the sound is ready.
class RemuxedOutput : public Output {
public:
    RemuxedOutput(const Input& input, const io::PendingFile& file, io::Observer observer)
        : input_(input), file_(file), observer_(std::move(observer)), spools_(file) {}

    bool keeps_calm_tracks() const override { return keeps_format(input_.path(), file_.path()); }
    Encoder::Target target(const Decoder& source) override { return muxer().target(source); }
    void write(const Encoder& /*encoder*/, Packet packet) override { spools_.add(*packet); }

    void end(std::span<const Encoder* const> encoders, const io::Observer& observer) override {
        muxer().begin(encoders);
        std::vector<Replay> replays;
        for (const Encoder* encoder : encoders) {
            replays.emplace_back(*encoder, spools_.of(encoder->source().stream().index));
        }
        const auto write_before = [&](double seconds) {
            for (auto next = replays.begin();
                 (next = std::ranges::min_element(replays, {}, &Replay::due_seconds))
                     ->due_seconds() < seconds;) {
                muxer().write(next->take());
            }
        };
        Input again(input_.path());
        for (const AVStream* stream : streams(again.format())) {
            if (!muxer().copies(stream->index)) {
                again.ignore(stream->index);
            }
        }
        for (Packet packet; (packet = again.read()); observer.progress(again.bytes().progress())) {
            if (const std::int64_t time = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
                time != AV_NOPTS_VALUE) {
                write_before(static_cast<double>(time) * av_q2d(packet->time_base));
            }
            muxer().write(std::move(packet));
        }
        write_before(std::numeric_limits<double>::infinity());
        muxer().end();
    }

protected:
    /// Made late, since a calm file needs none, and FFmpeg may have none for it.
    Muxer& muxer() {
        if (!muxer_) {
            muxer_.emplace(input_, file_, Content::kEverything, observer_);
        }
        return *muxer_;
    }

    const Input& input_;
    const io::PendingFile& file_;
    io::Observer observer_;
    Spools spools_;
    std::optional<Muxer> muxer_;
};

/// A camcorder's AC-3 has frames of one size. Where each new frame is as long as the old, it is
/// written over it, and nothing else changes.
class TransportOutput final : public RemuxedOutput {
public:
    using RemuxedOutput::RemuxedOutput;

    void note(const Decoder& decoder, const AVPacket& packet) override {
        OldTrack& track = old_[packet.stream_index];
        if (decoder.samples() == 0) {  // what came before was the end of a frame
            track = {.start = track.bytes, .bytes = track.bytes};
        }
        track.sizes.push_back(packet.size);
        track.bytes += packet.size;
    }

    void end(std::span<const Encoder* const> encoders, const io::Observer& observer) override {
        if (!overwrite(encoders, observer)) {
            RemuxedOutput::end(encoders, observer);
        }
    }

private:
    struct OldTrack {
        std::int64_t start = 0;  ///< The byte of the first frame that decodes.
        std::int64_t bytes = 0;
        std::vector<int> sizes;  ///< From that frame on.
    };

    bool overwrite(std::span<const Encoder* const> encoders, const io::Observer& observer) {
        std::map<std::uint64_t, splice::NewPayload> payloads;
        for (const Encoder* encoder : encoders) {
            const AVStream& stream = encoder->source().stream();
            const OldTrack& old = old_[stream.index];
            const splice::Spool& packets = spools_.of(stream.index);
            // The last old frame may be cut. It is then left, or gets as much as fits.
            const std::int64_t last = std::ssize(old.sizes) - 1;
            bool fits = (packets.count() == last || packets.count() == last + 1) &&
                        encoder->codec().codec_id == stream.codecpar->codec_id;
            for (std::int64_t i = 0; fits && i < packets.count(); ++i) {
                fits = i < last ? packets[i].size == old.sizes[i] : packets[i].size >= old.sizes[i];
            }
            if (!fits ||
                !payloads.emplace(stream.id, splice::NewPayload{&packets, old.start, old.bytes})
                     .second) {
                return false;
            }
        }
        const splice::Source source(input_.bytes().file());
        io::File written = file_.open();
        double done = 0;
        const auto write = [&](std::string_view bytes) {
            written.write(bytes);
            done += static_cast<double>(bytes.size());
            observer.progress(done / static_cast<double>(source.size()));
        };
        const bool whole =
            splice::overwrite_payloads(source, transport_packet_bytes(input_), payloads, write);
        written.close();
        return whole;
    }

    std::map<int, OldTrack> old_;
};

}  // namespace

std::unique_ptr<Output> make_muxed_output(const Input& input, const io::PendingFile& file,
                                          const io::Observer& observer) {
    const auto has_company = [&] {
        const AVOutputFormat& container = choose_container(input, file.path());
        return std::ranges::any_of(streams(input.format()), [&](const AVStream* stream) {
            return stream != input.audio()[0] && !is_cover(*stream) && can_copy(*stream, container);
        });
    };
    if (input.is_file() && file.is_file() && input.is_one_of("mpegts") &&
        keeps_format(input.path(), file.path())) {
        return std::make_unique<TransportOutput>(input, file, observer);
    }
    if (input.is_file() && (keeps_format(input.path(), file.path()) || has_company())) {
        return std::make_unique<RemuxedOutput>(input, file, observer);
    }
    return std::make_unique<StreamedOutput>(input, file, observer);
}

}  // namespace leeward::media
