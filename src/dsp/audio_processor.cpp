#include "dsp/audio_processor.h"

#include <fmt/format.h>

#include <stdexcept>

namespace leeward {

Matrix take_piece(ConstMatrixView& interleaved) {
    const std::size_t count = std::min<std::size_t>(interleaved.rows, 8192);
    Matrix piece = transpose(interleaved.row_range(0, count));
    if (!are_plausible(piece.values())) {
        throw std::invalid_argument("the audio has NaN, infinite or absurd samples");
    }
    interleaved = interleaved.row_range(count, interleaved.rows - count);
    return piece;
}

std::optional<std::string> StreamFormat::fault() const {
    if (sample_rate < kLowestRate || sample_rate > kHighestRate) {
        return fmt::format("the sample rate is {} Hz; it must be {} to {} Hz", sample_rate,
                           kLowestRate, kHighestRate);
    }
    if (channels < 1 || channels > kMostChannels) {
        return fmt::format("there are {} channels; there must be 1 to {}", channels, kMostChannels);
    }
    return std::nullopt;
}

void StreamFormat::validate() const {
    if (const std::optional<std::string> cause = fault()) {
        throw std::invalid_argument(*cause);
    }
}

}  // namespace leeward
