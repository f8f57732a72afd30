#pragma once

#include <functional>
#include <vector>

#include "media/ffmpeg.h"

namespace leeward::media {

/// libFLAC, for the depths that FFmpeg's encoder lacks: all but 16 and 24 bits.
class FlacEncoder {
public:
    /// Takes its settings from `codec`, which stays unopened, and keeps its STREAMINFO there.
    FlacEncoder(AVCodecContext& codec, Path path);
    ~FlacEncoder();

    /// Interleaved 32-bit integers, whose top bits are used. Null ends the stream.
    std::vector<Packet> encode(const AVFrame* frame);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace leeward::media
