#pragma once

#include <functional>
#include <memory>
#include <string>

#include "io/pending_file.h"
#include "media/encoder.h"

namespace leeward::media {

using Warn = std::function<void(const std::string& message)>;

/// A file in the making, modelled on an input.
class Output {
public:
    virtual ~Output() = default;

    /// Adds a track like `stream`, and returns the encoder for it, which the output owns.
    virtual Encoder& add_audio(const AVStream& stream, const Decoder& decoder) = 0;
    /// Adds a stream whose packets are copied. False if it is left out.
    virtual bool add_copy(const AVStream& stream) = 0;

    /// After the streams are added.
    virtual void begin() = 0;
    /// The packet has its time base, and the input's stream index.
    virtual void write(Packet packet) = 0;
    /// After this, the PendingFile can be committed.
    virtual void end() = 0;
};

enum class Content {
    kEverything,  ///< All that the input has, in the input's own formats.
    kResidue,     ///< Audio alone, which may pass full scale; as floats where possible.
};

/// Has the container that the file's extension names, or the input's.
std::unique_ptr<Output> make_muxed_output(const Input& input, const io::PendingFile& file,
                                          Content content, Warn warn);

/// A byte-for-byte copy of an uncompressed audio file, with only the samples changed. So every
/// chunk survives, including those that FFmpeg cannot write. Null if the input is not such a file,
/// or if another format is asked for.
std::unique_ptr<Output> make_spliced_output(const Input& input, const io::PendingFile& file);

}  // namespace leeward::media
