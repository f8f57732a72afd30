#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "dsp/audio_processor.h"
#include "dsp/audio_queue.h"
#include "wind/live_channel.h"
#include "wind/method.h"

namespace leeward {

/// Cleans a recording of any length with any method, in constant memory and on all threads.
/// The output is as long as the input and has no delay. It does not depend on the thread count or
/// on how the calls to `push` divide the audio. Each channel is cleaned by itself.
class Cleaner final : public AudioProcessor {
public:
    /// `depth` is the share of the wind that is taken out.
    Cleaner(std::shared_ptr<const Method> method, StreamFormat format, float depth, Sink sink);
    Cleaner(const Cleaner&) = delete;
    Cleaner& operator=(const Cleaner&) = delete;
    ~Cleaner() override;

    void push(ConstMatrixView audio) override;
    void finish() override;

private:
    struct Block;

    std::size_t samples_to_start() const;
    void start_block(bool last);
    void clean_apart(std::span<const float> input, std::span<float> cleaned) const;
    void clean_live(Block& block, std::size_t channel);
    void deliver_oldest();

    std::shared_ptr<const Method> method_;
    StreamFormat format_;
    float depth_;
    Sink sink_;
    std::vector<LiveChannel> live_;  ///< Empty for a block method.

    // In samples.
    std::size_t block_ = 0;
    std::size_t before_ = 0;
    std::size_t after_ = 0;
    std::size_t fade_ = 0;

    AudioQueue waiting_;  ///< Context, then audio not yet started.
    std::size_t context_ = 0;
    bool started_ = false;
    std::deque<std::unique_ptr<Block>> running_;
    Matrix fading_;  ///< What the last block made of the start of the next.
};

/// The whole of a recording that is in memory, (channels, samples).
Matrix clean(std::shared_ptr<const Method> method, ConstMatrixView audio, int sample_rate,
             float depth = 1);

/// The same for contiguous (samples, channels), in place. `tick` is called now and then, and may
/// throw; the audio changes only if all goes well. Throws on samples that are not finite.
void clean_interleaved(
    std::shared_ptr<const Method> method, MatrixView audio, int sample_rate, float depth,
    const std::function<void()>& tick = [] {});

}  // namespace leeward
