#pragma once

#include <map>
#include <optional>
#include <vector>

#include "media/byte_stream.h"

namespace leeward::media {

/// Lossy codecs and edit lists hide samples at a track's ends.
enum class Framing {
    kAudible,  ///< They are left out.
    kWhole,    ///< Every packet is decoded once and in full, so that another can take its place.
};

/// The packets of a file or pipe that has audio. Damage is thrown as a FileError, never skipped.
class Input {
public:
    /// `named` is the name that the file goes by, if that is not `path`.
    explicit Input(const Path& path, Framing framing = Framing::kAudible, const Path& named = {});

    const Path& path() const { return path_; }
    Framing framing() const { return framing_; }
    const ByteStream& bytes() const { return bytes_; }
    bool is_file() const { return bytes_.is_file(); }
    const AVFormatContext& format() const { return *format_; }
    bool is_one_of(const char* formats) const {
        return media::is_one_of(*format_->iformat, formats);
    }
    /// The audio tracks that FFmpeg can decode. Never empty.
    const std::vector<const AVStream*>& audio() const { return audio_; }

    void ignore(int stream_index);
    void keep_only(int stream_index);
    /// To the last packet that starts by then.
    void seek(const AVStream& stream, double seconds);
    /// Null at the end.
    Packet read();
    /// Whether it has ended in mid-packet, and is a live recording that never stated a length.
    bool was_cut_short() const { return cut_short_; }
    /// The length of a Vorbis stream whose sound is all on one Ogg page. FFmpeg counts the first
    /// packet there, which gives no samples, so its packets are left with their padding on.
    std::optional<std::int64_t> samples_on_one_page() const { return samples_on_one_page_; }

private:
    void open();
    void check_log();
    void check_movie_index() const;
    void check_avi_index() const;

    Path path_;
    Framing framing_;
    ByteStream bytes_;
    Owned<AVFormatContext> format_;
    std::vector<const AVStream*> audio_;
    std::map<int, std::int64_t> wanted_;  ///< Streams, and the bytes that each has given.
    bool cut_short_ = false;
    std::optional<std::int64_t> samples_on_one_page_;
};

/// Why FFmpeg cannot decode an audio track; empty if it can.
std::string why_undecodable(const AVStream& stream);

}  // namespace leeward::media
