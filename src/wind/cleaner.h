#pragma once

#include <deque>
#include <limits>
#include <memory>
#include <vector>

#include "dsp/audio_processor.h"
#include "dsp/audio_queue.h"
#include "wind/live_channel.h"
#include "wind/method.h"

namespace leeward {

constexpr float kNoLimitDb = std::numeric_limits<float>::infinity();

/// Cleans a recording of any length with any method, in constant memory and on all threads.
/// The output is as long as the input and has no delay. It does not depend on the thread count or
/// on how the calls to `push` divide the audio. Each channel is cleaned by itself.
class Cleaner final : public AudioProcessor {
public:
    /// `limit_db` is the most that anything is turned down.
    Cleaner(std::shared_ptr<const Method> method, StreamFormat format, float limit_db, Sink sink);
    Cleaner(const Cleaner&) = delete;
    Cleaner& operator=(const Cleaner&) = delete;
    ~Cleaner() override;

    void push(ConstMatrixView audio) override;
    void finish() override;

private:
    struct Block;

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
             float limit_db = kNoLimitDb);

}  // namespace leeward
