#include "wind/cleaner.h"

#include <stdexcept>
#include <utility>

#include "wind/cleaning.h"

namespace leeward {

std::unique_ptr<AudioProcessor> make_cleaner(std::shared_ptr<const Method> method,
                                             StreamFormat format, float depth,
                                             AudioProcessor::Sink sink) {
    format.validate();
    if (!(depth >= 0 && depth <= 1)) {
        throw std::invalid_argument("the strength must be from 0 to 1, and the limit 0 dB or more");
    }
    const auto make = method->blocking() ? make_block_cleaner : make_causal_cleaner;
    return make({std::move(method), format, depth, std::move(sink)});
}

Matrix clean(std::shared_ptr<const Method> method, ConstMatrixView audio, int sample_rate,
             float depth) {
    Matrix result(audio.rows, audio.columns);
    std::size_t done = 0;
    const auto cleaner = make_cleaner(
        std::move(method), {sample_rate, audio.rows}, depth, [&](const Stretch& stretch) {
            const MatrixView cleaned = stretch.output;
            copy(cleaned, result.view().column_range(done, cleaned.columns));
            done += cleaned.columns;
        });
    cleaner->push(audio);
    cleaner->finish();
    return result;
}

void clean_interleaved(std::shared_ptr<const Method> method, MatrixView audio, int sample_rate,
                       float depth, const std::function<void()>& tick) {
    Matrix result(audio.rows, audio.columns);
    std::size_t done = 0;
    const auto cleaner = make_cleaner(
        std::move(method), {sample_rate, audio.columns}, depth, [&](const Stretch& stretch) {
            const MatrixView cleaned = stretch.output;
            transpose(cleaned, result.view().row_range(done, cleaned.columns));
            done += cleaned.columns;
        });
    for (std::size_t first = 0; first < audio.rows; first += kCachedSamples, tick()) {
        const Matrix piece =
            transpose(audio.row_range(first, std::min(kCachedSamples, audio.rows - first)));
        if (!are_plausible(piece.values())) {
            throw std::invalid_argument("the audio has NaN, infinite or absurd samples");
        }
        cleaner->push(piece.view());
    }
    cleaner->finish();
    std::ranges::copy(result.values(), audio.data);
}

}  // namespace leeward
