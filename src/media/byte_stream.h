#pragma once

#include <optional>

#include "media/ffmpeg.h"
#include "splice/mp4_description.h"
#include "splice/wave.h"

namespace leeward::media {

/// A file or pipe as FFmpeg should see it: with untrue headers put right on the way.
class ByteStream {
public:
    /// Throws for the damage that FFmpeg would not notice. With `hide_last_tags`, the stream ends
    /// before any ID3 or APE tags at the file's end.
    ByteStream(const Path& path, bool hide_last_tags);
    ByteStream(const ByteStream&) = delete;
    ByteStream& operator=(const ByteStream&) = delete;
    ~ByteStream();

    AVIOContext* io() const { return io_; }
    /// False for a pipe, which can be read only once.
    bool is_file() const { return is_file_; }
    const io::File& file() const { return file_; }
    /// In bytes. A pipe's is known only at its end.
    std::int64_t size() const { return is_file_ ? end_ : position_; }
    double progress() const;

    const std::optional<splice::Wave>& wave() const { return wave_; }
    const std::optional<splice::MovieFacts>& movie() const { return movie_; }

    /// Throws what went wrong under FFmpeg, which can be given only a number.
    void rethrow() const;

private:
    void inspect_file(bool hide_last_tags);
    void read_ahead(std::int64_t bytes);
    std::size_t read(std::span<char> bytes);
    std::size_t read_pipe(std::span<char> bytes);

    io::File file_;
    bool is_file_;
    std::int64_t position_ = 0;
    std::int64_t end_;
    std::string ahead_;  ///< Read from a pipe, and not yet passed on.
    std::optional<splice::Wave> wave_;
    std::optional<splice::MovieFacts> movie_;
    splice::Edits repairs_;
    std::exception_ptr failure_;
    AVIOContext* io_ = nullptr;
};

}  // namespace leeward::media
