#pragma once

// RFC 3533, with Opus, Vorbis or FLAC in it.

#include "splice/edit.h"

namespace leeward::splice {

struct OggPages {
    Range range;  ///< From the first page to the end of the last.
    std::int64_t last_granule;
    std::size_t streams;  ///< Side by side, chained, or parted by bytes that are no page.
    std::size_t timed;    ///< Pages on which a packet of sound ends.
};

/// Throws if the last page is cut short. Many recorders never mark a last page, so that is no
/// fault.
OggPages find_ogg_pages(const Source& file);

/// Writes the file's one stream again, with new packets and the old tags. `config` is the new
/// codec's headers, as FFmpeg's encoders give them.
void splice_ogg(const Source& file, std::string_view config, const Spool& packets,
                Splicer& splicer);

}  // namespace leeward::splice
