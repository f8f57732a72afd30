#pragma once

// RFC 9639.

#include "splice/edit.h"

namespace leeward::splice {

/// Whether a FLAC stream follows the file's ID3 tags, if it has any.
bool is_flac(const Source& file);

/// A metadata block, with its header, as it must be for new frames.
std::string renew_flac_block(std::string_view block, std::string_view stream_info,
                             const Spool& frames);

/// Puts new frames in a file. `stream_info` is the content of their STREAMINFO block.
Edits splice_flac(const Source& file, std::string_view stream_info, const Spool& frames);

}  // namespace leeward::splice
