#include "offline/cleaner.h"

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <deque>
#include <stdexcept>
#include <utility>

#include "dsp/audio_queue.h"
#include "wind/engine.h"

namespace leeward {
namespace {

/// Over all channels. Past this, blocks are shorter than the method asks, but no shorter than its
/// context.
constexpr double kMostBlockSamples = 1U << 23U;
/// For each thread, in the blocks that wait their turn.
constexpr std::size_t kMostQueuedSamples = std::size_t{2} << 20U;
/// So many stay in the cache while a sink works on them.
constexpr std::size_t kCachedSamples = 8192;
constexpr double kCausalBlockSeconds = 0.96;
/// A recorder with more tracks than this, and no layout, is taken to have unrelated ones.
constexpr std::size_t kMostUnnamedChannels = 8;
/// Without a gate, a stretch is windy if this share of it was taken out: -15 dB.
constexpr double kWindyShare = 0.03;

/// Declare it after what its tasks use.
struct Tasks : tbb::task_group {
    ~Tasks() noexcept {
        cancel();
        try {
            wait();
        } catch (...) {  // an earlier error is already on its way to the caller
        }
    }
};

std::size_t group_size(const Cleaning& cleaning, StreamFormat format) {
    const bool one_scene =
        cleaning.channels == Channels::kByTheFile
            ? format.layout != Layout::kUnknown || format.channels <= kMostUnnamedChannels
            : cleaning.channels == Channels::kTogether;
    return one_scene && cleaning.method->judges() ? format.channels : 1;
}

/// Cuts a recording into blocks, and gives each group of each block to an engine on some thread.
/// With look-ahead, blocks are cleaned apart and fade into each other. A causal method's go through
/// the same engines in turn, while the caller reads and writes.
class BlockCleaner final : public AudioProcessor {
public:
    BlockCleaner(Cleaning cleaning, StreamFormat format, Sink sink)
        : cleaning_(std::move(cleaning)),
          format_(format),
          group_{format.sample_rate, group_size(cleaning_, format), format.layout},
          sink_(std::move(sink)),
          sizes_(cleaning_.method->framing(), format.sample_rate),
          waiting_(format.channels) {
        if (const std::optional<Blocking> blocking = cleaning_.method->blocking()) {
            const double affordable =
                kMostBlockSamples / format.sample_rate / static_cast<double>(format.channels);
            block_ = whole_hops(
                std::clamp(affordable, blocking->before_seconds, blocking->block_seconds));
            before_ = whole_hops(blocking->before_seconds);
            after_ = whole_hops(blocking->after_seconds);
            fade_ = whole_hops(blocking->fade_seconds);
        } else {
            block_ = whole_hops(kCausalBlockSeconds);
            after_ = sizes_.overlap();
            while (causal_engines_.size() < groups()) {
                causal_engines_.emplace_back(*cleaning_.method, group_, cleaning_.marks);
            }
        }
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
            const std::size_t count = waiting_.size() - context_;
            // A causal method's last frames hear silence, as a live stream's do when it is flushed.
            const std::size_t silence = is_causal() ? sizes_.window : 0;
            waiting_.push(Matrix(format_.channels, silence).view());
            start(count, silence);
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
        Engine::Frames frames{};
        Array<Hop> hops;  ///< (groups, frames)
        Tasks tasks;
    };

    /// So that all blocks' frames fall on one grid.
    std::size_t whole_hops(double seconds) const {
        const auto samples = static_cast<std::size_t>(seconds * format_.sample_rate);
        return (samples + sizes_.hop - 1) / sizes_.hop * sizes_.hop;
    }

    std::size_t groups() const { return format_.channels / group_.channels; }
    bool is_causal() const { return !causal_engines_.empty(); }

    /// A block starts once a quarter of the next has come, so that the last is never too short to
    /// learn from.
    std::size_t samples_to_start() const {
        return context_ + block_ + std::max(after_, block_ / 4);
    }

    void start_whole_block() {
        const Block& block = start(block_, after_);
        // Enough work stays queued to keep every thread busy while this one reads and writes.
        const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
        const std::size_t affordable = threads * kMostQueuedSamples / block_ / format_.channels;
        const std::size_t needed = threads / groups();
        deliver_down_to(1 + (is_causal() ? 0 : std::min(needed, std::max(affordable, needed / 2))));

        const ConstMatrixView held = block.audio.view();
        const std::size_t used = block.first + block.count - before_;
        context_ = before_;
        origin_ += used;
        AudioQueue rest(format_.channels);
        rest.push(held.column_range(used, held.columns - used));
        if (threads == 1 || affordable == 0) {
            deliver_down_to(groups() >= threads ? 0 : 1);
        }
        waiting_ = std::move(rest);
    }

    const Block& start(std::size_t count, std::size_t after) {
        if (is_causal() && !running_.empty()) {
            running_.back().tasks.wait();
        }
        Block& block = running_.emplace_back();
        block.first = context_;
        block.count = count;
        block.audio = std::exchange(waiting_, AudioQueue(format_.channels));
        block.input = block.audio.view().column_range(0, context_ + count + after);
        block.cleaned = Matrix(format_.channels, block.input.columns, Unset());

        // A causal engine has had the frames that start before this block, unless it is the first.
        const std::size_t lead = is_causal() && origin_ > 0 ? 0 : sizes_.overlap();
        const std::size_t covered = lead + (is_causal() ? count : block.input.columns);
        block.frames = {.start = -static_cast<std::ptrdiff_t>(lead),
                        .count = (covered + sizes_.hop - 1) / sizes_.hop,
                        .origin = origin_,
                        .context = context_ / sizes_.hop};
        block.hops = Array<Hop>(groups(), block.frames.count);
        for (std::size_t group = 0; group < groups(); ++group) {
            block.tasks.run([this, &block, group] { clean_group(block, group); });
        }
        return block;
    }

    void clean_group(Block& block, std::size_t group) {
        std::optional<Engine> own;
        Engine& engine = is_causal() ? causal_engines_[group]
                                     : own.emplace(*cleaning_.method, group_, cleaning_.marks,
                                                   block.frames.count);
        const std::size_t first = group * group_.channels;
        engine.process(block.input.row_range(first, group_.channels), block.frames,
                       cleaning_.settings, block.cleaned.view().row_range(first, group_.channels),
                       block.hops[group]);
    }

    /// Of all groups, in the hop that starts at a sample of the block.
    Hop hop_at(const Block& block, std::size_t sample) const {
        const std::size_t t = (sample + static_cast<std::size_t>(-block.frames.start)) / sizes_.hop;
        Hop all;
        for (std::size_t group = 0; group < groups(); ++group) {
            all += block.hops[group][t];
        }
        return all;
    }

    void deliver_down_to(std::size_t blocks) {
        for (; running_.size() > blocks; running_.pop_front()) {
            Block& block = running_.front();
            block.tasks.wait();
            fade_into(block);
            for (std::size_t first = block.first; first < block.first + block.count;) {
                first += deliver_stretch(block, first);
            }
        }
    }

    /// The hops from `first` that are alike. Returns how many samples they have.
    std::size_t deliver_stretch(Block& block, std::size_t first) {
        const std::size_t most = block.first + block.count - first;
        Hop all = hop_at(block, first);
        std::size_t count = sizes_.hop;
        for (; count < std::min(most, kCachedSamples); count += sizes_.hop) {
            const Hop next = hop_at(block, first + count);
            if (next.changed != all.changed || next.gate_open != all.gate_open) {
                break;
            }
            all += next;
        }
        count = std::min(count, most);
        const bool is_heard = all.energies.wind > kWindyShare * all.energies.rest;
        sink_({.input = block.input.column_range(first, count),
               .output = block.cleaned.view().column_range(first, count),
               .unchanged = !all.changed,
               .windy = cleaning_.method->judges() ? all.gate_open : is_heard,
               .energies = all.energies});
        return count;
    }

    void fade_into(Block& block) {
        for (std::size_t channel = 0; channel < fading_.rows(); ++channel) {
            const std::span<float> cleaned = block.cleaned[channel].subspan(block.first, fade_);
            for (std::size_t i = 0; i < fade_; ++i) {
                const float old_share =
                    1 - (static_cast<float>(i) + 0.5F) / static_cast<float>(fade_);
                cleaned[i] -= old_share * (cleaned[i] - fading_[channel][i]);
            }
        }
        for (std::size_t i = 0; i < fading_hops_.size(); ++i) {
            block.hops[0][(block.first + sizes_.overlap()) / sizes_.hop + i] += fading_hops_[i];
        }
        fading_hops_.clear();
        if (const std::size_t end = block.first + block.count; end < block.input.columns) {
            fading_ = Matrix(format_.channels, fade_);
            copy(block.cleaned.view().column_range(end, fade_), fading_.view());
            for (std::size_t sample = end; sample < end + fade_; sample += sizes_.hop) {
                fading_hops_.push_back(hop_at(block, sample));
                fading_hops_.back().energies = {};  // the next block counts them
            }
        }
    }

    Cleaning cleaning_;
    StreamFormat format_;
    StreamFormat group_;
    Sink sink_;
    FrameSizes sizes_;
    std::deque<Engine> causal_engines_;

    // In samples.
    std::size_t block_ = 0;
    std::size_t before_ = 0;
    std::size_t after_ = 0;
    std::size_t fade_ = 0;

    AudioQueue waiting_;  ///< Context, then audio not yet started.
    std::size_t context_ = 0;
    std::size_t origin_ = 0;  ///< Where `waiting_` starts in the recording.
    Matrix fading_;           ///< What the last block made of the start of the next.
    std::vector<Hop> fading_hops_;
    std::deque<Block> running_;
};

}  // namespace

std::unique_ptr<AudioProcessor> make_cleaner(Cleaning cleaning, StreamFormat format,
                                             AudioProcessor::Sink sink) {
    format.validate();
    const auto is_share = [](float x) { return x >= 0 && x <= 1; };
    if (!is_share(cleaning.settings.depth()) || !is_share(cleaning.settings.sensitivity)) {
        throw std::invalid_argument(
            "the strength and the sensitivity must be from 0 to 1, and the limit 0 dB or more");
    }
    return std::make_unique<BlockCleaner>(std::move(cleaning), format, std::move(sink));
}

}  // namespace leeward
