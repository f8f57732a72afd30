#pragma once

// New sound in an MP4 or QuickTime file, fragmented or not. Each chunk of the old sound is replaced
// where it lies, and the tables follow. Nothing else changes.

#include "splice/mp4_description.h"

namespace leeward::splice {

/// A track's new packets. Their times count samples from the start of the old first packet.
struct NewMp4Sound {
    /// Where an old packet's share of the track starts, in bytes and in decoded samples.
    struct Mark {
        std::int64_t byte;
        std::int64_t sample;
    };

    std::uint32_t track_id;
    const Spool* packets;
    Mp4Codec codec;           ///< Its packet sizes and bit rate are found here.
    std::vector<Mark> marks;  ///< One for each packet that was decoded, and one for the end.
};

/// `overwrites` are edits that move nothing, such as new PCM.
Edits splice_mp4(const Source& file, const std::vector<NewMp4Sound>& sounds, Edits overwrites);

}  // namespace leeward::splice
