#include "media/audio_reader.h"

#include <algorithm>

#include "dsp/audio_queue.h"
#include "media/decoder.h"

namespace leeward::media {

struct AudioReader::State {
    State(const Path& path, int sample_rate, std::size_t track)
        : input(path),
          decoder(input, *input.audio().at(track), sample_rate),
          waiting(decoder.format().channels) {
        input.keep_only(input.audio().at(track)->index);
    }

    Input input;
    Decoder decoder;
    AudioQueue waiting;
    bool ended = false;
};

AudioReader::AudioReader(const Path& path, int sample_rate, std::size_t track)
    : state_(std::make_unique<State>(path, sample_rate, track)) {}

AudioReader::~AudioReader() = default;

StreamFormat AudioReader::format() const { return state_->decoder.format(); }

ConstMatrixView AudioReader::read(std::size_t samples) {
    AudioQueue& waiting = state_->waiting;
    while (!state_->ended && waiting.size() < samples) {
        const Packet packet = state_->input.read();
        state_->ended = packet == nullptr;
        state_->decoder.decode(packet.get(), [&](ConstMatrixView audio) { waiting.push(audio); });
    }
    return waiting.pop(std::min(samples, waiting.size()));
}

}  // namespace leeward::media
