#pragma once

#include "splice/source.h"

namespace leeward::splice {

/// An MXF file is a chain of keys, lengths and values (SMPTE 377). Throws if it is one whose chain
/// breaks off and starts again, since FFmpeg passes over the hole without a word.
void check_mxf(const Source& file);

}  // namespace leeward::splice
