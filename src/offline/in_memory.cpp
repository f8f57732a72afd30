#include <utility>

#include "offline/cleaner.h"
#include "wind/methods/network.h"

namespace leeward {
namespace {

void run_cleaner(Cleaning cleaning, StreamFormat format, const Reader& read,
                 AudioProcessor::Sink sink) {
    const auto cleaner = make_cleaner(std::move(cleaning), format, std::move(sink));
    for (ConstMatrixView audio; (audio = read()).columns > 0;) {
        cleaner->push(audio);
    }
    cleaner->finish();
}

Reader pieces_of(ConstMatrixView interleaved, const Tick& tick) {
    return [interleaved, &tick, piece = Matrix()]() mutable -> ConstMatrixView {
        tick();
        piece = interleaved.rows > 0 ? take_piece(interleaved) : Matrix();
        return piece.view();
    };
}

}  // namespace

Detection detect_wind(float sensitivity, StreamFormat format, const Reader& read) {
    WindMeter meter(format.sample_rate);
    run_cleaner({make_network_method(false), {.strength = 0, .sensitivity = sensitivity}}, format,
                read, [&](const Stretch& stretch) { meter.push(stretch); });
    return meter.result();
}

Matrix clean(Cleaning cleaning, ConstMatrixView audio, int sample_rate) {
    Matrix result(audio.rows, audio.columns);
    std::size_t done = 0;
    const auto cleaner =
        make_cleaner(std::move(cleaning), {sample_rate, audio.rows}, [&](const Stretch& stretch) {
            copy(stretch.output, result.view().column_range(done, stretch.output.columns));
            done += stretch.output.columns;
        });
    cleaner->push(audio);
    cleaner->finish();
    return result;
}

void clean_interleaved(Cleaning cleaning, ConstMatrixView audio, int sample_rate, MatrixView output,
                       const Tick& tick) {
    std::size_t done = 0;
    const auto keep = [&](const Stretch& stretch) {
        transpose(stretch.output, output.row_range(done, stretch.output.columns));
        done += stretch.output.columns;
    };
    run_cleaner(std::move(cleaning), {sample_rate, audio.columns}, pieces_of(audio, tick), keep);
}

Detection detect_interleaved(float sensitivity, ConstMatrixView audio, int sample_rate,
                             const Tick& tick) {
    return detect_wind(sensitivity, {sample_rate, audio.columns}, pieces_of(audio, tick));
}

}  // namespace leeward
