#pragma once

#include <functional>
#include <vector>

#include "dsp/audio_processor.h"
#include "media/input.h"

namespace leeward::media {

/// Where a track's samples lie on its file's clock.
struct Timing {
    /// From `audio_seconds` into the audible samples, the clock is `offset_seconds` ahead of them.
    struct Anchor {
        double audio_seconds;
        double offset_seconds;
    };
    std::vector<Anchor> anchors;  ///< The start, then one for each jump.
    std::int64_t priming = 0;     ///< Samples at the start that the container hides.
    std::int64_t padding = 0;     ///< The same at the end; known only for a whole track.
    int longest_frame = 0;        ///< In samples.
};

/// Turns one track's packets into floats.
class Decoder {
public:
    using Sink = std::function<void(ConstMatrixView audio)>;

    /// `sample_rate` 0 keeps the track's own.
    Decoder(const Input& input, const AVStream& stream, int sample_rate = 0);

    const Input& input() const { return input_; }
    const AVStream& stream() const { return stream_; }
    StreamFormat format() const { return format_; }
    const AVCodecContext& codec() const { return *codec_; }
    const Timing& timing() const { return timing_; }
    /// Those decoded so far.
    std::int64_t samples() const { return samples_; }
    /// Of the first of them, how many a player would not play.
    std::int64_t hidden_samples() const;
    /// The first bytes of the first packet.
    std::string_view first_bytes() const { return first_bytes_; }

    /// Whether its samples hold more than floats do, as 32-bit integers and doubles can.
    bool is_finer_than_float() const { return finer_than_float_; }
    /// If so, then within a sink: the same audio, interleaved, and not rounded.
    std::span<const double> exact() const { return exact_; }

    /// Null ends the track, and checks that all of it came.
    void decode(const AVPacket* packet, const Sink& sink);

private:
    void note_first_packet(const AVPacket& packet);
    void note_failure(int status);
    void note_time();
    void convert(const AVFrame* frame, const Sink& sink);
    void check_length() const;
    double seconds() const { return static_cast<double>(samples_) / stream_.codecpar->sample_rate; }

    const Input& input_;
    const AVStream& stream_;
    StreamFormat format_;
    Owned<AVCodecContext> codec_;
    Owned<AVFrame> frame_;
    Owned<SwrContext> converter_;
    int frame_format_ = AV_SAMPLE_FMT_NONE;
    bool finer_than_float_ = false;
    Matrix audio_;
    std::vector<double> exact_;
    Timing timing_;
    std::string first_bytes_;
    std::int64_t samples_ = 0;
    int failures_ = 0;  ///< Packets that would not decode, since the last that did.
};

}  // namespace leeward::media
