#pragma once

// How an MP4 or QuickTime file describes its sound tracks.

#include <map>
#include <optional>

#include "splice/mp4_box.h"

namespace leeward::splice {

/// What FFmpeg does not tell of a sound track, or tells wrongly.
struct SoundFacts {
    bool ambisonic = false;
    /// When its edit list starts to play it. Nothing if that has several parts.
    std::optional<double> start_seconds;
};

struct MovieFacts {
    std::map<std::uint32_t, SoundFacts> sounds;  ///< By track ID.
    /// They restate ISO's PCM descriptions as QuickTime's, since before version 6.1 FFmpeg takes
    /// those for 16 bits. They move nothing.
    Edits repairs;
};

/// Nothing if the file has no list of tracks that can be read.
std::optional<MovieFacts> inspect_movie(const Source& file);

std::uint32_t track_id(const Box& trak);
std::string_view track_kind(const Box& trak);
/// Its units of time in a second.
std::uint64_t track_timescale(const Box& trak);

/// The codec of a new track. It is the old one's, perhaps with other settings.
struct Mp4Codec {
    std::string config;  ///< As FFmpeg's encoders give it.
    int sample_rate = 0;
    std::size_t channels = 0;
    std::uint32_t largest_packet = 0;  ///< In bytes.
    std::uint32_t bit_rate = 0;
};

/// Makes each description in a sound track's `stsd` true of the new codec.
void describe_new_sound(Box& stsd, const Mp4Codec& codec);

}  // namespace leeward::splice
