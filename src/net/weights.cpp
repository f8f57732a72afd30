#include "net/weights.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <stdexcept>

namespace leeward::net {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Moves a finite 16-bit float's fields into place, then corrects the exponent's bias.
float widen(std::uint32_t half) {
    return std::bit_cast<float>((half & 0x8000U) << 16U | (half & 0x7FFFU) << 13U) * 0x1p112F;
}

class Reader {
public:
    explicit Reader(std::string_view file) : rest_(file) {
        constexpr std::string_view kHeader("LWNT\1\0\0\0", 8);
        require(take(kHeader.size()) == kHeader);
        std::uint32_t count = 0;
        std::memcpy(&count, take(sizeof count).data(), sizeof count);
        require(rest_.size() == std::size_t{count} * 2);
    }

    void read(MatrixView to) {
        for (std::size_t row = 0; row < to.rows; ++row) {
            const std::string_view bytes = take(2 * to.columns);
            for (std::size_t i = 0; i < to.columns; ++i) {
                std::uint16_t half = 0;
                std::memcpy(&half, &bytes[2 * i], sizeof half);
                to[row][i] = widen(half);
            }
        }
    }

    kernels::Dense dense(std::size_t inputs, std::size_t outputs) {
        Matrix weights(outputs, inputs);
        Matrix bias(1, outputs);
        read(weights.view());
        read(bias.view());
        return {weights.view(), bias[0]};
    }

    /// PyTorch keeps two matrices and two biases, which act as one of each.
    kernels::Dense lstm() {
        Matrix weights(4 * kWidth, 2 * kWidth);
        Matrix biases(2, 4 * kWidth);
        read(weights.view().column_range(0, kWidth));
        read(weights.view().column_range(kWidth, kWidth));
        read(biases.view());
        std::ranges::transform(biases[0], biases[1], biases[0].begin(), std::plus());
        return {weights.view(), biases[0]};
    }

    AcrossBands across_bands() {
        return {.squeeze = dense(kWidth, kSqueezed),
                .mix_in = dense(kBands * kSqueezed, 2 * kMixerWidth),
                .mix_out = dense(kMixerWidth, kBands * kSqueezed),
                .expand = dense(kSqueezed, kWidth)};
    }

    Stage stage() {
        Stage stage;
        for (Block& block : stage.blocks) {
            block = {.lstm = lstm(), .across = across_bands()};
        }
        stage.head_hidden = dense(kWidth, kWidth);
        for (std::size_t band = 0; band < kBands; ++band) {
            stage.head_bands.at(band) = dense(kWidth, Band(band).outputs());
        }
        return stage;
    }

    void finish() const { require(rest_.empty()); }

private:
    static void require(bool holds) {
        if (!holds) {
            throw std::runtime_error("the weights do not fit this release's network");
        }
    }

    std::string_view take(std::size_t bytes) {
        require(bytes <= rest_.size());
        const std::string_view taken = rest_.substr(0, bytes);
        rest_.remove_prefix(bytes);
        return taken;
    }

    std::string_view rest_;
};

}  // namespace

Weights::Weights(std::string_view file) {
    Reader reader(file);
    for (std::size_t band = 0; band < kBands; ++band) {
        encoders.at(band) = reader.dense(Band(band).inputs(), kWidth);
    }
    entry = reader.across_bands();
    causal = reader.stage();
    backward = reader.stage();
    reader.finish();
}

}  // namespace leeward::net
