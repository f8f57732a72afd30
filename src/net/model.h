#pragma once

// The network's weights. Every size comes from the file. training/network.py describes the design.

#include <string_view>
#include <vector>

#include "dsp/neural_kernels.h"

namespace leeward::net {

// How many values each bin has, by the code that makes or uses them.
constexpr std::size_t kContext = 2;  ///< Bins that a band sees beyond each edge.
constexpr std::size_t kPhaseFeatures = 4;
constexpr std::size_t kPairFeatures = 6;
constexpr std::size_t kTaps = 5;
constexpr std::size_t kPairTaps = 3;

struct Band {
    std::size_t first;
    std::size_t bins;
    std::size_t first_seen;
    std::size_t bins_seen;
    bool filtered;  ///< Whether phase goes in, and a complex filter comes out.

    std::size_t inputs() const { return bins_seen + (filtered ? kPhaseFeatures * bins : 0); }
};

struct AcrossBands {
    kernels::Dense squeeze;
    kernels::ByteDense mix_in;
    kernels::ByteDense mix_out;
    kernels::Dense expand;
};

struct Block {
    kernels::Dense exchange;
    kernels::ByteDense lstm;
    AcrossBands across;
};

struct ScoutLayers {
    kernels::Dense squeeze;
    kernels::Dense hidden;
    std::vector<kernels::ByteDense> lstms;
    kernels::Dense verdicts;
};

struct Judge {
    kernels::Dense squeeze;
    kernels::Dense hidden;
    kernels::Dense verdicts;
};

struct Stage {
    bool backward;
    std::vector<Block> blocks;
    Judge judge;
    kernels::Dense hidden;
    /// Rows of each band's bins: the logit of the wind's share, then the taps' real parts and their
    /// imaginary parts.
    std::vector<kernels::Dense> bands;
    std::vector<kernels::Dense> pair_bands;
};

/// Immutable, and shared by any number of streams.
struct Model {
    /// Throws std::runtime_error unless the file's tensors fit together.
    explicit Model(std::string_view file);

    /// The one that the library embeds.
    static const Model& built_in();

    /// The values that stand for one frame of one channel.
    std::size_t activations() const { return bands.size() * width; }

    std::vector<Band> bands;
    std::size_t bins = 0;
    std::size_t filtered_bins = 0;
    std::size_t width = 0;  ///< Activations for each band.

    std::vector<kernels::Dense> encoders;
    std::vector<kernels::Dense> pair_encoders;  ///< For the filtered bands.
    AcrossBands entry;
    ScoutLayers scout;
    Stage causal;
    Stage backward;
};

}  // namespace leeward::net
