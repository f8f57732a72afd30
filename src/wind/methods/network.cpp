#include "wind/methods/network.h"

#include <algorithm>
#include <cstring>

#include "net/encoder.h"
#include "net/head.h"
#include "net/scout.h"

namespace leeward {
namespace {

using net::Head;

/// The backward stage runs only within so many frames of one whose causal presence is wanted.
constexpr std::size_t kScreenFrames = 50;
/// The causal stage starts so many frames before the scout's alarm, and runs as many after it.
constexpr std::size_t kWakingFrames = 100;
/// The scout raises its alarm at a logit this far below the one that is wanted.
constexpr float kScoutsCaution = 0.5F;
constexpr float kSurelyCalm = -30;

/// As many as both have. std::copy would move them one float at a time.
void copy_bins(std::span<const std::complex<float>> from, std::span<std::complex<float>> to) {
    std::memcpy(to.data(), from.data(), std::min(from.size_bytes(), to.size_bytes()));
}

/// A lone channel or a pair, out of a group, with room for one call's rows in the network's bins.
/// Below a rate of 16 kHz the top bins stay empty.
class Strand {
public:
    Strand(const net::Model& model, std::size_t first_channel, std::size_t channels,
           std::size_t group)
        : first_channel_(first_channel),
          channels_(channels),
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
        for (std::size_t row = neighbours ? 0 : before; row < end; ++row) {
            const std::size_t own = first * channels_ + row;
            if (own >= before && in_group(own - before) < noisy.rows) {
                copy_bins(noisy[in_group(own - before)], noisy_[row]);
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
        for (std::size_t row = 0; row < activations.rows; ++row) {
            const std::size_t to = in_group(first * channels_ + row);
            estimate.judgements[to] = {verdicts[row].presence, verdicts[row].share};
            if (wants_wind) {
                copy_bins(wind_[row], estimate.wind[to]);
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

/// One strand's pass through the causal stage.
class CausalPass {
public:
    CausalPass(const net::Model& model, const Strand& strand)
        : strand_(strand),
          encoder_(model, strand.channels()),
          trunk_(model, model.causal, strand.channels()),
          head_(model, model.causal, strand.channels()),
          activations_(CausalEstimator::kMostFrames * strand.channels(), model.activations()) {
        static_assert(2 * CausalEstimator::kMostFrames <= net::kMostRows);
    }

    /// On `count` frames from `first`. Unless it `delivers`, it only follows them.
    void run(const Estimate& estimate, std::size_t first, std::size_t count,
             bool delivers) noexcept {
        const MatrixView activations = activations_.view().row_range(0, count * strand_.channels());
        encoder_.encode(strand_.load(estimate.noisy, first, count, false), activations);
        trunk_.run(activations, verdicts_);
        if (delivers) {
            strand_.deliver(head_, activations, verdicts_, first, estimate);
        }
        strand_.keep_last(count);
    }

    /// Of the last run.
    std::span<const net::Verdict> verdicts() const { return verdicts_; }

    void reset() noexcept {
        strand_.forget();
        encoder_.reset();
        trunk_.reset();
        head_.reset();
    }

private:
    Strand strand_;
    net::Encoder encoder_;
    net::Trunk trunk_;
    Head head_;
    Matrix activations_;
    std::array<net::Verdict, net::kMostRows> verdicts_{};
};

/// A pair always runs as one, which tells whether it hears one scene. While that is in doubt its
/// channels run alone as well, and once it plainly does not, theirs are the results that count.
class LiveEstimator final : public CausalEstimator {
public:
    LiveEstimator(const net::Model& model, std::size_t group) {
        for (std::size_t channel = 0; channel < group; ++channel) {
            alone_.emplace_back(model, Strand(model, channel, 1, group));
        }
        if (group == 2) {
            pair_.emplace(model, Strand(model, 0, 2, 2));
        }
    }

    void estimate(const Estimate& estimate) noexcept override {
        const std::size_t frames = estimate.noisy.rows / alone_.size();
        std::array<Kinship, kMostFrames> kinships{};
        if (pair_) {
            pair_->run(estimate, 0, frames, true);
            for (std::size_t t = 0; t < frames; ++t) {
                kinships[t] = weigh(pair_->verdicts().subspan(2 * t, 2));
            }
        }
        for (std::size_t first = 0, end = 0; first < frames; first = end) {
            const Kinship kinship = kinships[first];
            while (end < frames && kinships[end] == kinship) {
                ++end;
            }
            for (CausalPass& pass : alone_) {
                if (kinship != Kinship::kOneScene) {
                    pass.run(estimate, first, end - first, kinship == Kinship::kUnrelated);
                } else if (last_ != Kinship::kOneScene) {
                    pass.reset();
                }
            }
            last_ = kinship;
        }
    }

    void reset() noexcept override {
        std::ranges::for_each(alone_, &CausalPass::reset);
        if (pair_) {
            pair_->reset();
        }
        evidence_ = 0;
    }

private:
    enum class Kinship { kUnrelated, kInDoubt, kOneScene };
    static constexpr float kMostKinship = 100;  // a sum of logits

    Kinship weigh(std::span<const net::Verdict> frame) noexcept {
        const float related = std::clamp((frame[0].related + frame[1].related) / 2, -2.0F, 2.0F);
        evidence_ = std::clamp(evidence_ + related, -kMostKinship, kMostKinship);
        if (evidence_ < -kMostKinship / 10) {
            return Kinship::kUnrelated;
        }
        return evidence_ < kMostKinship / 2 ? Kinship::kInDoubt : Kinship::kOneScene;
    }

    std::vector<CausalPass> alone_;
    std::optional<CausalPass> pair_;
    float evidence_ = 0;
    Kinship last_ = Kinship::kInDoubt;
};

struct Run {
    std::size_t first;
    std::size_t end;
};

struct Findings {
    std::vector<Run> suspect;  ///< The frames that may have wind.
    double related = 0;        ///< The sum of the logits.
};

/// One strand's way forwards through a block. The scout listens until it suspects wind, and then
/// the causal stage does, until it suspects none.
class Search {
public:
    Search(const net::Model& model, Strand& strand, const Estimate& estimate,
           MatrixView activations)
        : strand_(strand),
          estimate_(estimate),
          activations_(activations),
          encoder_(model, strand.channels()),
          scout_(model, strand.channels()),
          trunk_(model, model.causal, strand.channels()) {}

    /// Leaves the causal stage's activations in the suspect frames.
    Findings run() {
        const std::size_t frames = strand_.frames_in(estimate_);
        for (std::size_t first = 0; first < frames; first += kStride) {
            const Run next{first, std::min(first + kStride, frames)};
            encoder_.encode(strand_.load(estimate_.noisy, first, next.end - first, false),
                            rows_of(next));
            // A cold scout suspects everything, so it starts before the causal stage stops.
            if (first + 2 * kStride < awake_until_) {
                scout_.reset();
            } else if (raises_alarm(next) && first >= awake_until_) {
                wake(next);
            }
            while (first < awake_until_ && followed_.end < next.end) {
                follow({followed_.end, std::min(followed_.end + kStride, next.end)});
            }
        }
        return found_;
    }

private:
    /// The same for a pair, so that two copies of one channel take the way that it would alone.
    static constexpr std::size_t kStride = net::kMostRows / 2;

    MatrixView rows_of(Run frames) const {
        return activations_.row_range(frames.first * strand_.channels(),
                                      (frames.end - frames.first) * strand_.channels());
    }

    /// Records a row's verdict, and returns its presence. What is said in the context is not to be
    /// trusted, since the network starts cold.
    float record(std::size_t row, float presence, float share) {
        presence = row / strand_.channels() < estimate_.context ? kSurelyCalm : presence;
        estimate_.judgements[strand_.in_group(row)] = {presence, share, false};
        return presence;
    }

    bool raises_alarm(Run frames) {
        std::array<float, net::kMostRows> presence{};
        const MatrixView rows = rows_of(frames);
        scout_.run(rows, presence);
        bool alarm = false;
        for (std::size_t row = 0; row < rows.rows; ++row) {
            alarm |= record(frames.first * strand_.channels() + row, presence[row], 0) >
                     estimate_.least_presence - kScoutsCaution;
        }
        return alarm;
    }

    void wake(Run alarm) {
        awake_until_ = alarm.first + kWakingFrames;
        if (followed_.end + kWakingFrames < alarm.first) {
            trunk_.reset();
            followed_ = {alarm.first - kWakingFrames, alarm.first - kWakingFrames};
        }
    }

    void follow(Run frames) {
        std::array<net::Verdict, net::kMostRows> verdicts{};
        const MatrixView rows = rows_of(frames);
        trunk_.run(rows, verdicts);
        followed_.end = frames.end;
        std::vector<Run>& suspect = found_.suspect;
        for (std::size_t row = 0; row < rows.rows; ++row) {
            const auto [presence, share, related] = verdicts[row];
            const std::size_t t = frames.first + row / strand_.channels();
            found_.related += related;
            if (record(frames.first * strand_.channels() + row, presence, share) >
                estimate_.least_presence) {
                if (suspect.empty() || suspect.back().end + kScreenFrames < t) {
                    suspect.push_back({t - std::min(t - followed_.first, kScreenFrames), t});
                }
                suspect.back().end = std::min(t + kScreenFrames, strand_.frames_in(estimate_));
                awake_until_ = std::max(awake_until_, t + kWakingFrames);
            }
        }
    }

    Strand& strand_;
    const Estimate& estimate_;
    MatrixView activations_;
    net::Encoder encoder_;
    net::Scout scout_;
    net::Trunk trunk_;

    Run followed_{0, 0};  ///< By the causal stage, without a break.
    std::size_t awake_until_ = 0;
    Findings found_;
};

class LookAheadEstimator final : public Estimator {
public:
    LookAheadEstimator(const net::Model& model, std::size_t group) : model_(model), group_(group) {}

    void estimate(const Estimate& estimate) override {
        if (group_ == 2 && estimate_strand({model_, 0, 2, 2}, estimate)) {
            return;
        }
        for (std::size_t channel = 0; channel < group_; ++channel) {
            estimate_strand({model_, channel, 1, group_}, estimate);
        }
    }

private:
    /// Gives up, and returns false, on a pair that has wind and does not hear one scene.
    bool estimate_strand(Strand strand, const Estimate& estimate) {
        Matrix activations(strand.frames_in(estimate) * strand.channels(), model_.activations(),
                           Unset());
        const auto [suspect, related] = Search(model_, strand, estimate, activations.view()).run();
        if (strand.channels() == 2 && related < 0 && !suspect.empty()) {
            return false;
        }
        for (const auto [first, end] : suspect) {
            backwards(strand, estimate, activations.view(), std::max(first, estimate.context), end);
        }
        return true;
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

    std::size_t judged_bins() const override { return net::Model::built_in().bins; }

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
