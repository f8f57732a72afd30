#pragma once

#include <optional>

#include "dsp/interval.h"
#include "media/decoder.h"

namespace leeward::media {

/// Any stretch of a file's first audio track, without decoding all that comes before. It goes by
/// the file's clock, so where that jumps it is not as exact as AudioReader.
class SeekingReader {
public:
    explicit SeekingReader(const Path& path);

    StreamFormat format() const { return format_; }
    /// As the file states it, which may be an estimate; 0 if it does not.
    double seconds() const;
    /// The time on the file's clock, and so in its picture, of the first sample.
    double start_seconds() const { return start_seconds_; }

    /// (channels, samples): fewer where the track ends. Times count from its first sample.
    Matrix read(Interval time);

private:
    const AVStream& stream() const { return *input_->audio()[0]; }
    void open();

    Path path_;
    std::optional<Input> input_;
    StreamFormat format_;
    double start_seconds_ = 0;
};

}  // namespace leeward::media
