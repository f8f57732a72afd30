#pragma once

// WAV and RF64, whose sizes are often untrue, and the chunks of their relatives AIFF and CAF.

#include <optional>

#include "splice/edit.h"

namespace leeward::splice {

struct Wave {
    /// Where the samples truly are. In a pipe, those that the header counts, if it counts any.
    std::optional<Range> samples;
    std::int64_t declared_end = 0;  ///< Of the whole file.
    bool ambisonic = false;
    /// Whether no size can tell a reader where the samples end: in a pipe, or past 4 GiB.
    bool endless = false;
    /// For a reader: they make the header true, or else endless. They move nothing.
    Edits repairs;
    /// For a writer: they make it true, as RF64 if need be.
    Edits true_header;
};

/// Nothing if it is no WAV. Throws if it is cut short.
std::optional<Wave> inspect_wave(const Source& file);

/// The same from the first bytes of a pipe.
std::optional<Wave> inspect_piped_wave(const Source& start);

/// How many bytes `are_more_samples` needs to see.
constexpr std::int64_t kBytesThatTell = 65;

/// Whether the bytes after those that a header counts are samples too, as when a recorder loses
/// power. Otherwise they are a tag, or a chunk that fits in `room` bytes.
bool are_more_samples(std::string_view next, std::int64_t room);

/// Makes a WAV's header true, and blanks the peaks, checksums and gains in a WAV, AIFF or CAF.
Edits renew_chunks(const Source& file);

}  // namespace leeward::splice
