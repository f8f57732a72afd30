#include "wind/cleaner.h"

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace leeward {
namespace {

constexpr double kLiveBlockSeconds = 1;
constexpr std::size_t kPiece = 8192;  ///< Samples that stay in the cache.
/// For each thread, in the blocks that wait their turn.
constexpr std::size_t kMostQueuedSamples = std::size_t{2} << 20U;

}  // namespace

struct Cleaner::Block {
    AudioQueue audio;
    ConstMatrixView input;  ///< The start of `audio`: the block with its context.
    Matrix cleaned;
    std::size_t first = 0;  ///< The block's own samples.
    std::size_t count = 0;
    bool opens_stream = false;
    tbb::task_group tasks;
};

Cleaner::Cleaner(std::shared_ptr<const Method> method, StreamFormat format, float depth, Sink sink)
    : method_(std::move(method)), format_(format), depth_(depth), sink_(std::move(sink)) {
    format.validate();
    if (!(depth >= 0 && depth <= 1)) {
        throw std::invalid_argument("the strength must be from 0 to 1, and the limit 0 dB or more");
    }
    waiting_ = AudioQueue(format.channels);
    // In whole hops, so that all blocks' frames fall on one grid.
    const std::size_t hop = FrameSizes(method_->framing(), format.sample_rate).hop;
    const auto samples = [&](double seconds) {
        return (static_cast<std::size_t>(seconds * format.sample_rate) + hop - 1) / hop * hop;
    };
    if (const std::optional<Blocking> blocking = method_->blocking()) {
        block_ = samples(blocking->block_seconds);
        before_ = samples(blocking->before_seconds);
        after_ = samples(blocking->after_seconds);
        fade_ = samples(blocking->fade_seconds);
    } else {
        for (std::size_t channel = 0; channel < format.channels; ++channel) {
            live_.emplace_back(method_, format.sample_rate);
        }
        block_ = samples(kLiveBlockSeconds);
        after_ = live_.front().latency();
    }
}

Cleaner::~Cleaner() {
    for (const auto& block : running_) {
        block->tasks.cancel();
        try {
            block->tasks.wait();
        } catch (...) {  // an earlier error is already on its way to the caller
        }
    }
}

void Cleaner::push(ConstMatrixView audio) {
    if (audio.rows != format_.channels) {
        throw std::invalid_argument("the number of channels changed");
    }
    for (std::size_t done = 0; done < audio.columns;) {
        const std::size_t room = samples_to_start() - waiting_.size();
        const std::size_t count = std::min(room, audio.columns - done);
        if (waiting_.size() + count > block_ / 8) {  // a short clip need not pay for a whole block
            waiting_.reserve(samples_to_start());
        }
        waiting_.push(audio.column_range(done, count));
        done += count;
        if (count == room) {
            start_block(false);
        }
    }
}

/// A block starts once a quarter of the next has come, so that the last is never too short to learn
/// from.
std::size_t Cleaner::samples_to_start() const {
    return context_ + block_ + std::max(after_, block_ / 4);
}

void Cleaner::finish() {
    if (waiting_.size() > context_) {
        start_block(true);
    }
    while (!running_.empty()) {
        deliver_oldest();
    }
}

void Cleaner::start_block(bool last) {
    auto block = std::make_unique<Block>();
    block->first = context_;
    block->count = last ? waiting_.size() - context_ : block_;
    block->opens_stream = !std::exchange(started_, true);
    if (last && !live_.empty()) {  // silence pushes the end of the stream through its delay
        waiting_.push(Matrix(format_.channels, after_).view());
    }
    const std::size_t length = last ? waiting_.size() : context_ + block_ + after_;
    block->audio = std::exchange(waiting_, AudioQueue(format_.channels));
    block->input = block->audio.view().column_range(0, length);
    block->cleaned = Matrix(format_.channels, length);

    if (!live_.empty() && !running_.empty()) {
        running_.back()->tasks.wait();  // it has the state that this block starts from
    }
    Block& started = *running_.emplace_back(std::move(block));
    for (std::size_t channel = 0; channel < format_.channels; ++channel) {
        started.tasks.run([this, &started, channel] {
            if (live_.empty()) {
                clean_apart(started.input[channel], started.cleaned[channel]);
            } else {
                clean_live(started, channel);
            }
        });
    }
    // Enough work stays queued to keep every thread busy while this one reads and writes.
    const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
    const std::size_t queued =
        std::min(threads, threads * kMostQueuedSamples / length) / format_.channels;
    while (running_.size() > 1 + (live_.empty() ? queued : 0)) {
        deliver_oldest();
    }
    context_ = last ? 0 : before_;
    if (!last) {
        const ConstMatrixView held = started.audio.view();
        const std::size_t used = started.first + started.count - context_;
        waiting_.push(held.column_range(used, held.columns - used));
    }
    while (threads == 1 && !running_.empty()) {
        deliver_oldest();
    }
}

void Cleaner::clean_apart(std::span<const float> input, std::span<float> cleaned) const {
    Stft stft(method_->framing(), format_.sample_rate);
    const Spectrogram noisy = stft.analyse_whole(input);
    Spectrogram wind_spectra(noisy.rows(), noisy.columns());
    method_->make_estimator(stft.sizes())->estimate(noisy.view(), wind_spectra.view());
    stft.synthesise_whole(wind_spectra.view(), cleaned);
    std::ranges::transform(input, cleaned, cleaned.begin(),
                           [depth = depth_](float x, float w) { return x - depth * w; });
}

void Cleaner::clean_live(Block& block, std::size_t channel) {
    // The stream runs one delay ahead of the block, and so its output lines up with the block.
    const std::span<const float> input = block.input[channel];
    if (block.opens_stream) {
        live_[channel].process(input.first(after_), block.cleaned[channel].first(after_), depth_);
    }
    live_[channel].process(input.subspan(after_), block.cleaned[channel].first(block.count),
                           depth_);
}

void Cleaner::deliver_oldest() {
    const std::unique_ptr<Block> block = std::move(running_.front());
    running_.pop_front();
    block->tasks.wait();
    const MatrixView cleaned = block->cleaned.view().column_range(block->first, block->count);
    for (std::size_t channel = 0; channel < fading_.rows(); ++channel) {
        for (std::size_t i = 0; i < fade_; ++i) {
            const float old_share = 1 - (static_cast<float>(i) + 0.5F) / static_cast<float>(fade_);
            cleaned[channel][i] += old_share * (fading_[channel][i] - cleaned[channel][i]);
        }
    }
    if (const std::size_t end = block->first + block->count; end < block->input.columns) {
        fading_ = Matrix(format_.channels, fade_);
        copy(block->cleaned.view().column_range(end, fade_), fading_.view());
    }
    for (std::size_t first = 0; first < block->count; first += kPiece) {
        const std::size_t count = std::min(kPiece, block->count - first);
        sink_(block->input.column_range(block->first + first, count),
              cleaned.column_range(first, count));
    }
}

void clean_interleaved(std::shared_ptr<const Method> method, MatrixView audio, int sample_rate,
                       float depth, const std::function<void()>& tick) {
    Matrix result(audio.rows, audio.columns);
    std::size_t done = 0;
    Cleaner cleaner(std::move(method), {sample_rate, audio.columns}, depth,
                    [&](ConstMatrixView /*input*/, MatrixView cleaned) {
                        transpose(cleaned, result.view().row_range(done, cleaned.columns));
                        done += cleaned.columns;
                    });
    for (std::size_t first = 0; first < audio.rows; first += kPiece, tick()) {
        const Matrix piece =
            transpose(audio.row_range(first, std::min(kPiece, audio.rows - first)));
        if (!are_plausible(piece.values())) {
            throw std::invalid_argument("the audio has NaN, infinite or absurd samples");
        }
        cleaner.push(piece.view());
    }
    cleaner.finish();
    std::ranges::copy(result.values(), audio.data);
}

Matrix clean(std::shared_ptr<const Method> method, ConstMatrixView audio, int sample_rate,
             float depth) {
    Matrix result(audio.rows, audio.columns);
    std::size_t done = 0;
    Cleaner cleaner(std::move(method), {sample_rate, audio.rows}, depth,
                    [&](ConstMatrixView /*input*/, MatrixView cleaned) {
                        copy(cleaned, result.view().column_range(done, cleaned.columns));
                        done += cleaned.columns;
                    });
    cleaner.push(audio);
    cleaner.finish();
    return result;
}

}  // namespace leeward
