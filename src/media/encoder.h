#pragma once

#include <functional>

#include "media/decoder.h"
#include "media/flac_encoder.h"

namespace leeward::media {

/// Turns floats into packets that are as like a source track's as the container allows: the same
/// depth, layout and timing, and no lower a bit rate.
class Encoder {
public:
    using Sink = std::function<void(Packet packet)>;

    /// What becomes of the samples that a lossy encoder puts before the audio.
    enum class Priming {
        kSkipped,   ///< The container tells players to skip them.
        kEditList,  ///< It can tell them to skip any amount.
        /// They take the place of the source's own, which was decoded as audio. So each new packet
        /// holds the same samples as an old one.
        kReplacesSource,
    };

    struct Target {
        Path path;
        AVCodecID codec = AV_CODEC_ID_NONE;
        bool global_header = true;  ///< Whether the codec's settings go outside its packets.
        Priming priming = Priming::kSkipped;
        /// Packets follow the source's clock, wherever it jumps by more than this. Without it, they
        /// count samples from 0.
        std::optional<double> clock_tolerance_seconds;
        double end_seconds = 0;  ///< Where the source says it ends, short of its last packet; or 0.
        bool exact = false;      ///< Whether it is given the doubles of a source that has them.
    };

    Encoder(const Decoder& source, Target target, Sink sink);

    const Decoder& source() const { return source_; }
    /// Packets are timed in its time base, and have the source's stream index.
    const AVCodecContext& codec() const { return *codec_; }
    std::string_view config() const;
    /// The depth that samples are rounded and clipped to, or 0 if they are not integers.
    int integer_bits() const { return integer_bits_; }
    bool is_exact() const { return target_.exact && source_.is_finer_than_float(); }

    /// Unless it is exact.
    void encode(ConstMatrixView audio);
    /// If it is.
    void encode(std::span<const double> interleaved);
    void finish();

private:
    void line_up_priming();
    void queue(const std::uint8_t** planes, int samples);
    void queue_silence(int samples);
    void send_frames(bool all);
    void send(const AVFrame* frame);
    void deliver(Packet packet, bool flushing);
    Owned<AVFrame> make_frame(int samples) const;
    int next_frame_size() const;
    std::int64_t clock_offset(std::int64_t position);

    const Decoder& source_;
    Target target_;
    Sink sink_;
    Owned<AVCodecContext> codec_;
    std::unique_ptr<FlacEncoder> odd_flac_;
    Owned<AVVorbisParseContext> vorbis_parser_;
    Owned<SwrContext> converter_;
    Owned<AVAudioFifo> fifo_;
    std::string final_config_;
    int integer_bits_ = 0;
    bool started_ = false;
    std::int64_t position_ = 0;  ///< Of the next frame, among the source's samples.
    std::int64_t end_ = 0;       ///< Of the audio so far, likewise.
    int to_drop_ = 0;
    bool drops_priming_packet_ = false;
    std::size_t next_anchor_ = 0;
    double offset_seconds_ = 0;
};

}  // namespace leeward::media
