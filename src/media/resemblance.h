#pragma once

#include "io/path.h"

namespace leeward::media {

/// Whether `output` can be a copy of `input`, or the same recording with noise taken out or added.
/// It looks at their lengths and at a little of each, so it is quick, and no proof.
bool may_come_from(const Path& input, const Path& output);

}  // namespace leeward::media
