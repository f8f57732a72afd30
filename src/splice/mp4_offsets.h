#pragma once

#include "splice/mp4_box.h"

namespace leeward::splice {

/// Whether a box at the top of a file can hold offsets into the file.
bool holds_offsets(std::string_view type);

/// Makes each offset in such a box point where its bytes have moved. `range` is where the box was.
/// Not for a `moof`, whose offsets depend on the sizes of its old packets.
void move_offsets(Box& box, Range range, const Shifts& shifts);

/// The same for a `traf`, whose runs count from the old byte `base`.
void move_fragment_offsets(Box& traf, std::int64_t base, const Shifts& shifts);

}  // namespace leeward::splice
