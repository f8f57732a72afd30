#pragma once

#include <functional>

#include "media/decoder.h"

namespace leeward::media {

/// Turns floats into packets that are as like a source track's as the container allows: the same
/// depth, layout and timing, and no lower a bit rate.
class Encoder {
public:
    using Sink = std::function<void(Packet packet)>;

    struct Target {
        Path path;
        const AVOutputFormat* container = nullptr;  ///< Null for bare samples.
        AVCodecID codec = AV_CODEC_ID_NONE;
        std::int64_t bit_rate = 0;  ///< The source's, or 0 if it is lossless or unknown.
        bool seekable = false;
        bool keeps_clock = false;  ///< False starts the track at 0.
        double end_seconds = 0;  ///< Where the source says it ends, short of its last packet; or 0.
    };

    Encoder(const Decoder& source, Target target);

    /// Packets are timed in its time base.
    const AVCodecContext& codec() const { return *codec_; }
    /// The depth that samples are rounded and clipped to, or 0 if they are not integers.
    int integer_bits() const { return integer_bits_; }

    void encode(ConstMatrixView audio, const Sink& sink);
    void finish(const Sink& sink);

private:
    void choose_bit_rate();
    void line_up_priming();
    void queue(ConstMatrixView audio);
    void send_frames(bool all, const Sink& sink);
    void send(const AVFrame* frame, const Sink& sink);
    Owned<AVFrame> make_frame(int samples) const;
    std::int64_t clock_offset();

    const Decoder& source_;
    Target target_;
    Owned<AVCodecContext> codec_;
    Owned<SwrContext> converter_;
    Owned<AVAudioFifo> fifo_;
    int integer_bits_ = 0;
    bool started_ = false;
    std::int64_t position_ = 0;  ///< Of the next frame, among the source's samples.
    int to_drop_ = 0;
    int clock_lead_ = 0;
    std::size_t anchor_ = 0;
};

}  // namespace leeward::media
