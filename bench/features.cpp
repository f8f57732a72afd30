// Takes the recogniser's features of a corpus on one core, and nothing more, so that they can be
// timed beside a peer's.

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include "asr/features.h"
#include "jobs/utterances.h"

int main(int argc, char** argv) try {
    using namespace leeward;
    std::size_t frames = 0;
    const auto count = [&](const jobs::Piece& piece) {
        frames += asr::cepstral_features(asr::mel_powers(piece.samples).view()).rows();
    };
    const corpus::Corpus corpus =
        corpus::read_corpus(argc > 1 ? argv[1] : ".", corpus::Use::kTraining);
    tbb::task_arena(1).execute(
        [&] { jobs::for_each_utterance(corpus.recordings, jobs::LongAudio::kRefuse, count, {}); });
    fmt::print("{} frames\n", frames);
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
