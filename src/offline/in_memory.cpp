#include <utility>

#include "offline/cleaner.h"
#include "wind/methods/network.h"

namespace leeward {
namespace {

void run_interleaved(Cleaning cleaning, ConstMatrixView audio, int sample_rate,
                     AudioProcessor::Sink sink, const Tick& tick) {
    const auto cleaner =
        make_cleaner(std::move(cleaning), {sample_rate, audio.columns}, std::move(sink));
    for (; audio.rows > 0; tick()) {
        cleaner->push(take_piece(audio).view());
    }
    cleaner->finish();
}

}  // namespace

Cleaning listening(float sensitivity) {
    return {make_network_method(false), {.strength = 0, .sensitivity = sensitivity}};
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
    run_interleaved(std::move(cleaning), audio, sample_rate, keep, tick);
}

Detection detect_interleaved(float sensitivity, ConstMatrixView audio, int sample_rate,
                             const Tick& tick) {
    WindMeter meter(sample_rate);
    run_interleaved(
        listening(sensitivity), audio, sample_rate,
        [&](const Stretch& stretch) { meter.push(stretch); }, tick);
    return meter.result();
}

}  // namespace leeward
