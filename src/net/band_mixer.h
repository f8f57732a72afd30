#pragma once

#include "net/model.h"

namespace leeward::net {

/// A call takes at most this many rows. A row is one frame of one channel, and the rows of a frame
/// are adjacent. A stream has one channel, or a pair.
constexpr std::size_t kMostRows = 48;

/// Runs the layers that see all bands at once. Activations are (rows, Model::activations()), with
/// no gap between the rows. What it returns lasts until its next call. Only the constructor
/// allocates.
class BandMixer {
public:
    explicit BandMixer(const Model& model);

    /// The same values, with a row for each band.
    MatrixView by_band(MatrixView rows) const;
    /// In place.
    void mix(const AcrossBands& layers, MatrixView activations) noexcept;
    /// silu(hidden(the squeezed bands))
    MatrixView digest(const kernels::Dense& squeeze, const kernels::Dense& hidden,
                      MatrixView activations) noexcept;

private:
    MatrixView summarise(const kernels::Dense& squeeze, MatrixView activations) noexcept;

    std::size_t bands_;
    Array<std::int16_t> normalised_;
    Matrix summaries_;
    Matrix mixed_;
};

}  // namespace leeward::net
