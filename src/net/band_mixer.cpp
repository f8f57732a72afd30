#include "net/band_mixer.h"

#include <algorithm>

namespace leeward::net {
namespace {

/// The front of some storage, in another shape.
MatrixView reshaped(Matrix& storage, std::size_t rows, std::size_t columns) {
    return {storage.values().data(), rows, columns, columns};
}

}  // namespace

// Half of each mixed row goes into a dense layer, which sets its greatest width.
BandMixer::BandMixer(const Model& model)
    : bands_(model.bands.size()),
      normalised_(kMostRows, model.width),
      summaries_(kMostRows, kernels::Dense::kMostInputs, Unset()),
      mixed_(kMostRows, 2 * kernels::Dense::kMostInputs, Unset()) {}

MatrixView BandMixer::by_band(MatrixView rows) const {
    const std::size_t width = rows.columns / bands_;
    return {rows.data, rows.rows * bands_, width, width};
}

MatrixView BandMixer::summarise(const kernels::Dense& squeeze, MatrixView activations) noexcept {
    const MatrixView summaries = reshaped(summaries_, activations.rows, bands_ * squeeze.width());
    const MatrixView bands = by_band(activations);
    for (std::size_t first = 0; first < bands.rows; first += normalised_.rows()) {
        const std::size_t count = std::min(normalised_.rows(), bands.rows - first);
        kernels::layer_norm(bands.row_range(first, count), normalised_.view());
        kernels::dense(squeeze, normalised_.view().row_range(0, count),
                       by_band(summaries).row_range(first, count));
    }
    return summaries;
}

void BandMixer::mix(const AcrossBands& layers, MatrixView activations) noexcept {
    const MatrixView summaries = summarise(layers.squeeze, activations);
    const MatrixView mixed = reshaped(mixed_, activations.rows, layers.mix_in.width());
    const std::size_t half = mixed.columns / 2;
    kernels::dense(layers.mix_in, summaries, mixed);
    kernels::gate_by_silu(mixed.column_range(0, half), mixed.column_range(half, half));
    kernels::dense(layers.mix_out, mixed.column_range(half, half), summaries);
    kernels::add_dense(layers.expand, by_band(summaries), by_band(activations));
}

MatrixView BandMixer::digest(const kernels::Dense& squeeze, const kernels::Dense& hidden,
                             MatrixView activations) noexcept {
    const std::size_t width = hidden.width();
    const MatrixView mixed = reshaped(mixed_, activations.rows, 2 * width);
    const MatrixView linear = mixed.column_range(0, width);
    const MatrixView digested = mixed.column_range(width, width);
    std::fill_n(mixed.data, mixed.rows * mixed.columns, 0.0F);
    kernels::dense(hidden, summarise(squeeze, activations), linear);
    kernels::add_silu(linear, digested);
    return digested;
}

}  // namespace leeward::net
