#pragma once

#include "corpus/corpus.h"
#include "dsp/audio_queue.h"
#include "dsp/downmix.h"

namespace leeward::corpus {

/// A recording as one channel, at the recogniser's rate. It is read once, so starts must not go
/// back.
class MonoReader {
public:
    explicit MonoReader(const Recording& recording);

    /// Fewer at the end. They are valid until the next call.
    std::span<const float> read(std::size_t start, std::size_t count);

private:
    void drop_before(std::size_t start);
    bool read_more();

    media::SoundReader reader_;
    std::optional<std::size_t> channel_;
    Downmix downmix_;
    AudioQueue held_{1};
    std::size_t position_ = 0;
};

}  // namespace leeward::corpus
