#pragma once

#include "asr/hmm.h"
#include "asr/mixture.h"

namespace leeward::asr {

/// Each phone has its own three states, whatever its neighbours. Garbage has one for all three.
Hmm monophones(std::vector<std::string> phones);

/// Splits the monophones' states by decision trees until there are `states`, always where the
/// likelihood gains most (Young, Odell and Woodland, 1994). `moments` is by Place::index. The
/// questions come from clustering the phones, so no phonetics need be known.
Hmm triphones(std::vector<std::string> phones, std::span<const Moments> moments, std::size_t states,
              const VarianceFloor& floor);

}  // namespace leeward::asr
