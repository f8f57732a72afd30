#include "dsp/audio_processor.h"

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
        return "the sample rate is " + std::to_string(sample_rate) + " Hz; it must be " +
               std::to_string(kLowestRate) + " to " + std::to_string(kHighestRate) + " Hz";
    }
    if (channels < 1 || channels > kMostChannels) {
        return "there are " + std::to_string(channels) + " channels; there must be 1 to " +
               std::to_string(kMostChannels);
    }
    return std::nullopt;
}

void StreamFormat::validate() const {
    if (const std::optional<std::string> cause = fault()) {
        throw std::invalid_argument(*cause);
    }
}

}  // namespace leeward
