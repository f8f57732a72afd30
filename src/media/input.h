#pragma once

#include <set>
#include <vector>

#include "media/container_checks.h"

namespace leeward::media {

/// The packets of a file or pipe that has audio. Damage is thrown as a FileError, never skipped.
class Input {
public:
    explicit Input(Path path);

    const Path& path() const { return path_; }
    const AVFormatContext& format() const { return *format_; }
    /// Never empty.
    const std::vector<const AVStream*>& audio() const { return audio_; }
    /// False for a pipe, which can be read only once.
    bool is_file() const { return is_file_; }

    void ignore(int stream_index);
    void keep_only(int stream_index);
    /// Null at the end.
    Packet read();
    /// From 0 to 1; 0 where the size is unknown.
    double progress() const;
    /// The byte at which the first audio packet that was read starts.
    std::int64_t first_audio_position() const { return first_audio_position_; }

private:
    Path path_;
    bool is_file_;
    Owned<AVIOContext> io_;
    Owned<AVFormatContext> format_;
    std::vector<const AVStream*> audio_;
    std::set<int> wanted_;
    std::int64_t size_;
    Wave wave_;
    std::int64_t first_audio_position_ = -1;
};

}  // namespace leeward::media
