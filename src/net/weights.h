#pragma once

#include <array>
#include <string_view>

#include "dsp/neural_kernels.h"
#include "net/shape.h"

namespace leeward::net {

struct AcrossBands {
    kernels::Dense squeeze;
    kernels::Dense mix_in;
    kernels::Dense mix_out;
    kernels::Dense expand;
};

struct Block {
    kernels::Dense lstm;  ///< The gates, from the input and the last output side by side.
    AcrossBands across;
};

struct Stage {
    std::array<Block, kBlocks> blocks;
    kernels::Dense head_hidden;
    std::array<kernels::Dense, kBands> head_bands;
};

struct Weights {
    /// Reads the format that training/weights.py describes. Throws std::runtime_error on any other.
    explicit Weights(std::string_view file);

    std::array<kernels::Dense, kBands> encoders;
    AcrossBands entry;
    Stage causal;
    Stage backward;
};

}  // namespace leeward::net
