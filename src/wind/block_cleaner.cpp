#include <tbb/task_arena.h>

#include <deque>
#include <utility>

#include "dsp/audio_queue.h"
#include "wind/cleaning.h"

namespace leeward {
namespace {

/// For each thread, in the blocks that wait their turn.
constexpr std::size_t kMostQueuedSamples = std::size_t{2} << 20U;

class BlockCleaner final : public AudioProcessor {
public:
    explicit BlockCleaner(Cleaning cleaning)
        : cleaning_(std::move(cleaning)), waiting_(channels()) {
        const int rate = cleaning_.format.sample_rate;
        // In whole hops, so that all blocks' frames fall on one grid.
        const std::size_t hop = FrameSizes(cleaning_.method->framing(), rate).hop;
        const auto samples = [&](double seconds) {
            return (static_cast<std::size_t>(seconds * rate) + hop - 1) / hop * hop;
        };
        const Blocking blocking = cleaning_.method->blocking().value();
        block_ = samples(blocking.block_seconds);
        before_ = samples(blocking.before_seconds);
        after_ = samples(blocking.after_seconds);
        fade_ = samples(blocking.fade_seconds);
    }

    void push(ConstMatrixView audio) override {
        for (std::size_t done = 0; done < audio.columns;) {
            const std::size_t room = samples_to_start() - waiting_.size();
            const std::size_t count = std::min(room, audio.columns - done);
            if (waiting_.size() + count > block_ / 2) {  // a short clip need not pay for a block
                waiting_.reserve(samples_to_start());
            }
            waiting_.push(audio.column_range(done, count));
            done += count;
            if (count == room) {
                start_whole_block();
            }
        }
    }

    void finish() override {
        if (waiting_.size() > context_) {
            start(waiting_.size() - context_, 0);
        }
        deliver_down_to(0);
    }

private:
    struct Block {
        AudioQueue audio;
        ConstMatrixView input;  ///< The start of `audio`: the block with its context.
        Matrix cleaned;
        std::size_t first = 0;  ///< The block's own samples.
        std::size_t count = 0;
        Tasks tasks;
    };

    std::size_t channels() const { return cleaning_.format.channels; }

    /// A block starts once a quarter of the next has come, so that the last is never too short to
    /// learn from.
    std::size_t samples_to_start() const {
        return context_ + block_ + std::max(after_, block_ / 4);
    }

    void start_whole_block() {
        const Block& block = start(block_, after_);
        // Enough work stays queued to keep every thread busy while this one reads and writes.
        const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
        deliver_down_to(1 + std::min(threads, threads * kMostQueuedSamples / block_) / channels());
        context_ = before_;
        const ConstMatrixView held = block.audio.view();
        const std::size_t used = block.first + block.count - context_;
        waiting_.reserve(samples_to_start());
        waiting_.push(held.column_range(used, held.columns - used));
        if (threads == 1) {
            deliver_down_to(0);
        }
    }

    const Block& start(std::size_t count, std::size_t after) {
        Block& block = running_.emplace_back();
        block.first = context_;
        block.count = count;
        block.audio = std::exchange(waiting_, AudioQueue(channels()));
        block.input = block.audio.view().column_range(0, context_ + count + after);
        block.cleaned = Matrix(channels(), block.input.columns);
        for (std::size_t channel = 0; channel < channels(); ++channel) {
            block.tasks.run([this, &block, channel] {
                clean_apart(block.input[channel], block.cleaned[channel]);
            });
        }
        return block;
    }

    void clean_apart(std::span<const float> input, std::span<float> cleaned) const {
        Stft stft(cleaning_.method->framing(), cleaning_.format.sample_rate);
        const Spectrogram noisy = stft.analyse_whole(input);
        Spectrogram wind(noisy.rows(), noisy.columns());
        cleaning_.method->make_estimator(stft.sizes())->estimate(noisy.view(), wind.view());
        stft.synthesise_whole(wind.view(), cleaned);
        cleaning_.subtract(input, cleaned);
    }

    void deliver_down_to(std::size_t blocks) {
        for (; running_.size() > blocks; running_.pop_front()) {
            Block& block = running_.front();
            block.tasks.wait();
            fade_into(block);
            const std::size_t end = block.first + block.count;
            for (std::size_t first = block.first; first < end; first += kCachedSamples) {
                const std::size_t count = std::min(kCachedSamples, end - first);
                cleaning_.sink({block.input.column_range(first, count),
                                block.cleaned.view().column_range(first, count),
                                cleaning_.depth == 0});
            }
        }
    }

    void fade_into(Block& block) {
        for (std::size_t channel = 0; channel < fading_.rows(); ++channel) {
            const std::span<float> cleaned = block.cleaned[channel].subspan(block.first, fade_);
            for (std::size_t i = 0; i < fade_; ++i) {
                const float old_share =
                    1 - (static_cast<float>(i) + 0.5F) / static_cast<float>(fade_);
                cleaned[i] += old_share * (fading_[channel][i] - cleaned[i]);
            }
        }
        if (const std::size_t end = block.first + block.count; end < block.input.columns) {
            fading_ = Matrix(channels(), fade_);
            copy(block.cleaned.view().column_range(end, fade_), fading_.view());
        }
    }

    Cleaning cleaning_;

    // In samples.
    std::size_t block_ = 0;
    std::size_t before_ = 0;
    std::size_t after_ = 0;
    std::size_t fade_ = 0;

    AudioQueue waiting_;  ///< Context, then audio not yet started.
    std::size_t context_ = 0;
    Matrix fading_;  ///< What the last block made of the start of the next.
    std::deque<Block> running_;
};

}  // namespace

std::unique_ptr<AudioProcessor> make_block_cleaner(Cleaning cleaning) {
    return std::make_unique<BlockCleaner>(std::move(cleaning));
}

}  // namespace leeward
