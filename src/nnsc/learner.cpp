#include "nnsc/learner.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "dsp/audio_queue.h"
#include "dsp/kernels.h"

namespace leeward::nnsc {

struct Recipe {
    Framing framing;  ///< With the narrowest band that is allowed.
    float gamma;
    float sparsity;
    std::size_t atoms;
};

namespace {

/// Two minutes at the paper's frame rate. Past this, the frames are thinned at random.
constexpr std::size_t kMostFrames = 15000;
/// A dictionary's band reaches at least as high as this share of the noise's power.
constexpr double kPowerCovered = 0.999;

constexpr Recipe kPaperRecipe{{Window::kHann, 0.032, 4, 8000}, 0.6F, 0.5F, 64};
// The longer window resolves a low voice's harmonics, and few, sparse atoms cannot imitate them.
constexpr Recipe kTunedRecipe{{Window::kSine, 0.064, 2, 3000}, 0.6F, 3, 32};

double sum(std::span<const float> values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

/// Gathers power spectra under one framing, on the first recording's grid of frequencies.
class Learner::Collector {
public:
    Collector(const Recipe& recipe, const LearningOptions& options)
        : recipe_{recipe.framing, options.gamma.value_or(recipe.gamma),
                  options.sparsity.value_or(recipe.sparsity),
                  options.atoms.value_or(recipe.atoms)} {}

    void begin_recording(int sample_rate, std::size_t channels) {
        Framing widest = recipe_.framing;
        widest.highest_hz = kHighestNoiseHz;
        stft_ = std::make_unique<Stft>(widest, sample_rate);
        if (recordings_.empty()) {
            bin_hz_ = stft_->sizes().bin_hz;
        }
        recordings_.emplace_back();
        waiting_ = AudioQueue(channels);
    }

    void push(ConstMatrixView audio) {
        const FrameSizes& sizes = stft_->sizes();
        waiting_.push(audio);
        std::vector<Spectrogram> spectra(audio.rows, Spectrogram(RealFft::kMostFrames, sizes.bins));
        std::vector<float> power(sizes.bins);
        while (waiting_.size() >= sizes.window) {
            const std::size_t frames =
                std::min(RealFft::kMostFrames, (waiting_.size() - sizes.overlap()) / sizes.hop);
            for (std::size_t channel = 0; channel < audio.rows; ++channel) {
                stft_->analyse(waiting_.view()[channel],
                               spectra[channel].view().row_range(0, frames));
            }
            waiting_.pop(frames * sizes.hop);
            for (std::size_t t = 0; t < frames; ++t) {
                for (const Spectrogram& channel : spectra) {
                    kernels::squared_magnitudes(channel[t], power);
                    add(power, sizes.bin_hz);
                }
            }
        }
    }

    void end_recording() const {
        if (recordings_.back().frames == 0) {
            throw std::runtime_error("the noise is silent, or shorter than a tenth of a second");
        }
    }

    AtomSet learn(const StoppingRule& stop, std::uint64_t seed) const {
        const std::size_t bins = bins_needed();
        Matrix signal(frames_.size(), bins);
        for (std::size_t t = 0; t < frames_.size(); ++t) {
            regrid(frames_[t].power, 1, signal[t]);
            compress(signal.view().row_range(t, 1), mean_power(frames_[t]), recipe_.gamma);
        }
        Random random(seed);
        Factors factors{random_matrix(bins, recipe_.atoms, random),
                        random_matrix(signal.rows(), recipe_.atoms, random)};
        normalise_columns(factors.atoms.view());
        solve(signal.view(), {recipe_.atoms, std::vector(recipe_.atoms, recipe_.sparsity)}, stop,
              factors);
        Framing framing = recipe_.framing;
        framing.highest_hz = static_cast<double>(bins - 1) * bin_hz_;
        return {framing, bin_hz_, recipe_.gamma, recipe_.sparsity, std::move(factors.atoms)};
    }

private:
    struct Recording {
        double power = 0;
        std::size_t frames = 0;
    };
    struct Frame {
        std::size_t recording;
        std::vector<float> power;
    };

    double mean_power(const Frame& frame) const {
        const Recording& recording = recordings_[frame.recording];
        return recording.power / static_cast<double>(recording.frames);
    }

    void add(std::span<const float> power, double bin_hz) {
        const double total = sum(power);
        if (total < 1e-20) {
            return;
        }
        recordings_.back().power += total;
        ++recordings_.back().frames;
        if (!thinning_.chance(share_kept_)) {
            return;
        }
        const double last_bin = static_cast<double>(power.size() - 1) * bin_hz / bin_hz_;
        frames_.push_back({recordings_.size() - 1,
                           std::vector<float>(static_cast<std::size_t>(last_bin + 1e-6) + 1)});
        regrid(power, bin_hz_ / bin_hz, frames_.back().power);
        if (frames_.size() == kMostFrames) {
            std::erase_if(frames_, [&](const Frame& /*frame*/) { return thinning_.chance(0.5F); });
            share_kept_ /= 2;
        }
    }

    std::size_t bins_needed() const {
        std::vector<double> below;  // the power in each bin, then up to each bin
        for (const Frame& frame : frames_) {
            below.resize(std::max(below.size(), frame.power.size()));
            const double scale = 1 / mean_power(frame);
            for (std::size_t bin = 0; bin < frame.power.size(); ++bin) {
                below[bin] += scale * frame.power[bin];
            }
        }
        std::partial_sum(below.begin(), below.end(), below.begin());
        const auto covering = static_cast<std::size_t>(
            std::ranges::lower_bound(below, kPowerCovered * below.back()) - below.begin());
        const auto least = static_cast<std::size_t>(recipe_.framing.highest_hz / bin_hz_);
        return std::min(std::max(covering, least) + 1, below.size());
    }

    Recipe recipe_;
    double bin_hz_ = 0;
    std::unique_ptr<Stft> stft_;
    AudioQueue waiting_;
    std::vector<Recording> recordings_;
    std::vector<Frame> frames_;
    Random thinning_{0};
    float share_kept_ = 1;
};

Learner::Learner(const LearningOptions& options) {
    collectors_.emplace_back(kPaperRecipe, options);
    collectors_.emplace_back(kTunedRecipe, options);
}

Learner::~Learner() = default;

void Learner::begin_recording(int sample_rate, std::size_t channels) {
    for (Collector& collector : collectors_) {
        collector.begin_recording(sample_rate, channels);
    }
}

void Learner::push(ConstMatrixView audio) {
    for (Collector& collector : collectors_) {
        collector.push(audio);
    }
}

void Learner::end_recording() {
    for (const Collector& collector : collectors_) {
        collector.end_recording();
    }
}

Dictionary Learner::learn(const StoppingRule& stop, std::uint64_t seed) const {
    Dictionary dictionary;
    tbb::parallel_invoke([&] { dictionary.paper = collectors_[0].learn(stop, seed); },
                         [&] { dictionary.tuned = collectors_[1].learn(stop, seed); });
    return dictionary;
}

}  // namespace leeward::nnsc
