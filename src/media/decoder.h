#pragma once

#include <functional>
#include <vector>

#include "dsp/audio_processor.h"
#include "media/input.h"

namespace leeward::media {

/// Where a track's samples lie on its file's clock.
struct Timing {
    /// From `audio_seconds` into the samples, the clock is `offset_seconds` ahead of them.
    struct Anchor {
        double audio_seconds;
        double offset_seconds;
    };
    std::vector<Anchor> anchors;  ///< The start, then one for each gap.
    int priming_skipped = 0;      ///< Samples that the container said to drop from the start.
};

/// Turns one track's packets into floats.
class Decoder {
public:
    using Sink = std::function<void(ConstMatrixView audio)>;

    /// `sample_rate` 0 keeps the track's own.
    Decoder(const Input& input, const AVStream& stream, int sample_rate = 0);

    StreamFormat format() const { return format_; }
    const AVCodecContext& codec() const { return *codec_; }
    const Timing& timing() const { return timing_; }

    /// Null ends the track, and checks that all of it came.
    void decode(const AVPacket* packet, const Sink& sink);

private:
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
    Matrix audio_;
    Timing timing_;
    std::int64_t samples_ = 0;
    int failures_ = 0;  ///< Packets that would not decode, since the last that did.
};

}  // namespace leeward::media
