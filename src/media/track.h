#pragma once

#include <deque>

#include "media/muxer.h"
#include "media/output.h"
#include "media/rewrite.h"

namespace leeward::media {

/// One audio track's way from packets to packets.
class Track {
public:
    /// `removed` may be null.
    Track(const Input& input, const AVStream& stream, Output& output, Muxer* removed,
          const io::Observer& observer);
    Track(const Track&) = delete;
    Track& operator=(const Track&) = delete;

    void start(std::size_t number, const MakeProcessor& make_processor);
    /// Null ends the track.
    void feed(const AVPacket* packet);

    /// Null while the old packets will do.
    const Encoder* encoder() const { return encoder_.get(); }
    const Encoder* removed_encoder() const { return removed_encoder_.get(); }

private:
    void make_encoder();
    void catch_up();
    void take_decoded(ConstMatrixView audio);
    void take_processed(const Stretch& stretch);
    void write_removed(const Stretch& stretch);
    void encode(ConstMatrixView input, ConstMatrixView output);

    Output& output_;
    const io::Observer& observer_;
    Decoder decoder_;
    std::unique_ptr<Encoder> encoder_;
    std::unique_ptr<Encoder> removed_encoder_;
    std::unique_ptr<AudioProcessor> processor_;
    std::int64_t done_ = 0;     ///< Samples that are encoded, or left as they were.
    std::deque<double> exact_;  ///< The decoder's, for the samples that the processor holds.
};

}  // namespace leeward::media
