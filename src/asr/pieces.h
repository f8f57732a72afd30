#pragma once

#include <span>

#include "asr/filterbank.h"

namespace leeward::asr {

/// Longer audio is recognised in pieces, each with its own means, levels and choice of members.
constexpr std::size_t kLongestPiece = std::size_t{40} * kSampleRate;

/// Where the first piece of longer audio ends: in the quietest half second from 10 to 30 s.
std::size_t first_piece_length(std::span<const float> samples);

}  // namespace leeward::asr
