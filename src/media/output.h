#pragma once

#include <memory>

#include "io/observer.h"
#include "io/pending_file.h"
#include "media/encoder.h"

namespace leeward::media {

/// One way to put new sound into a file like the input.
class Output {
public:
    virtual ~Output() = default;

    /// Whether a track with no changes needs no new packets. Its encoder is then made at the first
    /// change, if one comes. Otherwise every track has an encoder from the start.
    virtual bool keeps_calm_tracks() const { return true; }
    virtual Encoder::Target target(const Decoder& source) = 0;

    /// With the encoders that there are from the start.
    virtual void begin(std::span<const Encoder* const> /*encoders*/) {}
    /// Whether it wants the input's packets of a stream that is not decoded.
    virtual bool copies(int /*stream_index*/) const { return false; }
    virtual void copy(Packet /*packet*/) {}
    /// Sees each packet of the input just before it is decoded.
    virtual void note(const Decoder& /*decoder*/, const AVPacket& /*packet*/) {}
    /// A new packet.
    virtual void write(const Encoder& encoder, Packet packet) = 0;
    /// With the encoder of each track that has new packets. Then the file can be committed.
    virtual void end(std::span<const Encoder* const> encoders, const io::Observer& observer) = 0;
};

/// How the input must be read for new sound to be spliced into a copy of it. Nothing if it cannot
/// be, or if `output` asks for another format.
std::optional<Framing> framing_to_splice(const Input& input, const Path& output);

/// Changes the sound and what describes it, and no other byte.
std::unique_ptr<Output> make_spliced_output(const Input& input, const io::PendingFile& file);

/// Has FFmpeg build a new file. What is lost goes to `observer.warn`.
std::unique_ptr<Output> make_muxed_output(const Input& input, const io::PendingFile& file,
                                          const io::Observer& observer);

}  // namespace leeward::media
