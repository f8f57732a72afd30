#pragma once

// MP3, ADTS, AC-3 and the like: frames end to end, with tags around them.

#include "splice/edit.h"

namespace leeward::splice {

/// Puts new frames in place of `old`. An MP3's Xing or VBRI frame,
/// which lies before that, is made true of them; its delay and padding stay.
Edits splice_bare_stream(const Source& file, Range old, const Spool& frames);

/// What goes before an AAC packet of `size` bytes, by its AudioSpecificConfig. ISO 14496-3, 1.A.
std::string adts_header(std::string_view config, std::size_t size);

}  // namespace leeward::splice
