#pragma once

#include <map>
#include <set>

#include "io/observer.h"
#include "io/pending_file.h"
#include "media/encoder.h"

namespace leeward::media {

enum class Content {
    kEverything,  ///< All that the input has, in the input's own formats.
    kResidue,     ///< Audio alone, which may pass full scale; as floats where possible.
};

/// A new file that FFmpeg builds, modelled on an input. It has the container that its extension
/// names, or else the input's.
class Muxer {
public:
    /// What is left out or lost goes to `observer.warn`.
    Muxer(const Input& input, const io::PendingFile& file, Content content, io::Observer observer);

    /// How a track of the input must be encoded for this file.
    Encoder::Target target(const Decoder& source) const;

    /// Writes the header. With kEverything, each stream that has no encoder is to be copied.
    void begin(std::span<const Encoder* const> encoders);
    bool copies(int stream_index) const { return copied_.contains(stream_index); }
    /// The packet has its time base, and the input's stream index.
    void write(Packet packet);
    /// Then the file can be committed. It is read back, to see what did not survive.
    void end();

private:
    struct Made {
        const AVStream* stream;
        std::int64_t bytes = 0;
        std::int64_t last_time = AV_NOPTS_VALUE;
    };

    void check(int status) const { media::check(status, file_.path(), "cannot be written"); }
    void add_audio(const Encoder& encoder);
    void add_copy(const AVStream& stream);
    AVStream& add_stream(const AVStream& like);
    void copy_tags(const AVDictionary* from, AVDictionary*& to) const;
    void copy_chapters();
    void attach(const AVStream& cover, AVStream& made) const;
    void write_header();

    const Input& input_;
    const io::PendingFile& file_;
    Content content_;
    io::Observer observer_;
    const AVOutputFormat& container_;
    bool same_format_;
    Owned<AVIOContext> io_;
    Owned<AVFormatContext> format_;
    std::map<int, Made> made_;  ///< By the input's stream index.
    std::set<int> copied_;
};

}  // namespace leeward::media
