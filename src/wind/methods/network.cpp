#include "wind/methods/network.h"

#include <algorithm>

#include "net/head.h"

namespace leeward {
namespace {

using net::Head;

/// The backward stage runs only within kScreenFrames of a frame whose causal presence comes within
/// kScreenMargin of the least that is wanted. Calm air so costs half as much.
constexpr float kScreenMargin = 1;
constexpr std::size_t kScreenFrames = 50;
constexpr float kSurelyCalm = -30;

/// A lone channel or a pair, out of a group, with room for one call's rows in the network's bins.
/// Below a rate of 16 kHz the top bins stay empty.
class Strand {
public:
    Strand(const net::Model& model, std::size_t first_channel, std::size_t group)
        : first_channel_(first_channel),
          channels_(group == 2 ? 2 : 1),
          group_(group),
          noisy_(net::kMostRows + kMargin * channels_, model.bins),
          wind_(net::kMostRows, model.bins) {}

    std::size_t channels() const { return channels_; }
    std::size_t most_frames() const { return net::kMostRows / channels_; }
    std::size_t frames_in(const Estimate& estimate) const { return estimate.noisy.rows / group_; }
    /// The group's row for one of its own.
    std::size_t in_group(std::size_t row) const {
        return row / channels_ * group_ + first_channel_ + row % channels_;
    }

    /// Takes `count` frames from `first`, and returns their rows. With `neighbours` it takes those
    /// within the head's reach too; without, the frames before are those that were last kept.
    ConstSpectra load(ConstSpectra noisy, std::size_t first, std::size_t count, bool neighbours) {
        const std::size_t before = Head::kFramesBefore * channels_;
        const std::size_t end =
            before + (count + (neighbours ? Head::kFramesAfter : 0)) * channels_;
        const std::size_t bins = std::min(noisy.columns, noisy_.columns());
        for (std::size_t row = neighbours ? 0 : before; row < end; ++row) {
            const std::size_t own = first * channels_ + row;
            if (own >= before && in_group(own - before) < noisy.rows) {
                std::ranges::copy(noisy[in_group(own - before)].first(bins), noisy_[row].begin());
            } else {
                std::ranges::fill(noisy_[row], 0.0F);
            }
        }
        return noisy_.view().row_range(before, count * channels_);
    }

    /// Keeps the last of `count` frames as those before the next.
    void keep_last(std::size_t count) {
        copy(noisy_.view().row_range(count * channels_, Head::kFramesBefore * channels_),
             noisy_.view());
    }

    void forget() { std::ranges::fill(noisy_.values(), 0.0F); }

    /// Fills in the loaded frames, which start at `first`, from a stage's results.
    void deliver(Head& head, MatrixView activations, std::span<const net::Verdict> verdicts,
                 std::size_t first, const Estimate& estimate) {
        const bool wants_wind = estimate.wind.rows > 0;
        if (wants_wind) {
            head.estimate(activations, verdicts, noisy_.view(),
                          wind_.view().row_range(0, activations.rows));
        }
        const std::size_t bins = std::min(estimate.wind.columns, wind_.columns());
        for (std::size_t row = 0; row < activations.rows; ++row) {
            const std::size_t to = in_group(first * channels_ + row);
            estimate.judgements[to] = {verdicts[row].presence, verdicts[row].share};
            if (wants_wind) {
                std::ranges::copy(wind_[row].first(bins), estimate.wind[to].begin());
            }
        }
    }

private:
    static constexpr std::size_t kMargin = Head::kFramesBefore + Head::kFramesAfter;

    std::size_t first_channel_;
    std::size_t channels_;
    std::size_t group_;
    Spectrogram noisy_;
    Spectrogram wind_;
};

class LiveEstimator final : public CausalEstimator {
public:
    LiveEstimator(const net::Model& model, std::size_t group)
        : activations_(net::kMostRows, model.activations()) {
        static_assert(2 * kMostFrames <= net::kMostRows);
        for (std::size_t channel = 0; channel < group;
             channel += streams_.back().strand.channels()) {
            const Strand strand(model, channel, group);
            streams_.push_back({strand,
                                {model, strand.channels()},
                                {model, model.causal, strand.channels()},
                                {model, model.causal, strand.channels()}});
        }
    }

    void estimate(const Estimate& estimate) noexcept override {
        for (auto& [strand, encoder, trunk, head] : streams_) {
            const std::size_t frames = strand.frames_in(estimate);
            const MatrixView activations =
                activations_.view().row_range(0, frames * strand.channels());
            encoder.encode(strand.load(estimate.noisy, 0, frames, false), activations);
            trunk.run(activations, verdicts_);
            strand.deliver(head, activations, verdicts_, 0, estimate);
            strand.keep_last(frames);
        }
    }

    void reset() noexcept override {
        for (auto& [strand, encoder, trunk, head] : streams_) {
            strand.forget();
            encoder.reset();
            trunk.reset();
            head.reset();
        }
    }

private:
    struct Stream {
        Strand strand;
        net::Encoder encoder;
        net::Trunk trunk;
        Head head;
    };

    std::vector<Stream> streams_;
    Matrix activations_;
    std::array<net::Verdict, net::kMostRows> verdicts_{};
};

class LookAheadEstimator final : public Estimator {
public:
    LookAheadEstimator(const net::Model& model, std::size_t group) : model_(model), group_(group) {}

    void estimate(const Estimate& estimate) override {
        for (std::size_t channel = 0; channel < group_;) {
            Strand strand(model_, channel, group_);
            const std::size_t frames = strand.frames_in(estimate);
            Matrix activations(frames * strand.channels(), model_.activations(), Unset());
            for (const auto [first, end] : forwards(strand, estimate, activations.view())) {
                backwards(strand, estimate, activations.view(), std::max(first, estimate.context),
                          end);
            }
            channel += strand.channels();
        }
    }

private:
    struct Run {
        std::size_t first;
        std::size_t end;
    };

    /// Returns the frames that may have wind.
    std::vector<Run> forwards(Strand& strand, const Estimate& estimate, MatrixView activations) {
        const std::size_t channels = strand.channels();
        const std::size_t frames = strand.frames_in(estimate);
        net::Encoder encoder(model_, channels);
        net::Trunk trunk(model_, model_.causal, channels);
        std::vector<Run> suspect;
        for (std::size_t first = 0; first < frames; first += strand.most_frames()) {
            const std::size_t count = std::min(strand.most_frames(), frames - first);
            const MatrixView some = activations.row_range(first * channels, count * channels);
            encoder.encode(strand.load(estimate.noisy, first, count, false), some);
            trunk.run(some, verdicts_);
            for (std::size_t row = 0; row < some.rows; ++row) {
                const std::size_t t = first + row / channels;
                // The stage starts cold, so what it says in the context is not to be trusted.
                const float presence = t < estimate.context ? kSurelyCalm : verdicts_[row].presence;
                estimate.judgements[strand.in_group(first * channels + row)] = {presence, verdicts_[row].share, false};
                if (presence > estimate.least_presence - kScreenMargin) {
                    if (suspect.empty() || suspect.back().end + kScreenFrames < t) {
                        suspect.push_back({t - std::min(t, kScreenFrames), t});
                    }
                    suspect.back().end = std::min(t + kScreenFrames, frames);
                }
            }
        }
        return suspect;
    }

    void backwards(Strand& strand, const Estimate& estimate, MatrixView activations,
                   std::size_t first, std::size_t end) {
        const std::size_t channels = strand.channels();
        net::Trunk trunk(model_, model_.backward, channels);
        Head head(model_, model_.backward, channels);
        while (end > first) {
            const std::size_t count = std::min(strand.most_frames(), end - first);
            end -= count;
            const MatrixView some = activations.row_range(end * channels, count * channels);
            trunk.run(some, verdicts_);
            strand.load(estimate.noisy, end, count, true);
            strand.deliver(head, some, verdicts_, end, estimate);
        }
    }

    const net::Model& model_;
    std::size_t group_;
    std::array<net::Verdict, net::kMostRows> verdicts_{};
};

class NetworkMethod final : public Method {
public:
    explicit NetworkMethod(bool live) : live_(live) {}

    Framing framing() const override {
        return {.window = Window::kSine,
                .window_seconds = 0.04,
                .hops_per_window = 2,
                .highest_hz = 20000,
                .never_longer = true};
    }

    std::optional<Blocking> blocking() const override {
        if (live_) {
            return std::nullopt;
        }
        return Blocking{
            .block_seconds = 16, .before_seconds = 1.5, .after_seconds = 0.8, .fade_seconds = 0.2};
    }

    bool judges() const override { return true; }

    std::unique_ptr<Estimator> make_estimator(const FrameSizes& /*sizes*/,
                                              std::size_t channels) const override {
        if (live_) {
            return std::make_unique<LiveEstimator>(net::Model::built_in(), channels);
        }
        return std::make_unique<LookAheadEstimator>(net::Model::built_in(), channels);
    }

private:
    bool live_;
};

}  // namespace

std::shared_ptr<const Method> make_network_method(bool live) {
    return std::make_shared<NetworkMethod>(live);
}

}  // namespace leeward
