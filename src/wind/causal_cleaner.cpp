#include <array>
#include <deque>
#include <utility>

#include "dsp/audio_queue.h"
#include "wind/cleaning.h"

namespace leeward {
namespace {

class CausalCleaner final : public AudioProcessor {
public:
    explicit CausalCleaner(Cleaning cleaning)
        : cleaning_(std::move(cleaning)),
          sizes_(cleaning_.method->framing(), cleaning_.format.sample_rate),
          waiting_(cleaning_.format.channels),
          lead_(sizes_.overlap()) {
        for (std::size_t channel = 0; channel < cleaning_.format.channels; ++channel) {
            channels_.emplace_back(*cleaning_.method, cleaning_.format.sample_rate);
        }
        waiting_.push(Matrix(channels_.size(), lead_).view());
    }

    void push(ConstMatrixView audio) override {
        for (std::size_t first = 0; first < audio.columns; first += kCachedSamples) {
            waiting_.push(
                audio.column_range(first, std::min(kCachedSamples, audio.columns - first)));
            while (waiting_.size() >= kFrames * sizes_.hop + sizes_.overlap()) {
                step();
            }
        }
    }

    void finish() override {
        while (waiting_.size() > 0 || std::ranges::count(stages_, 0, &Piece::count) < kStages) {
            step();
        }
    }

private:
    static constexpr std::size_t kFrames = Estimator::kCausalFrames / 2;
    enum Stage { kAnalysis, kEstimation, kSynthesis, kStages };

    struct Channel {
        Channel(const Method& method, int sample_rate)
            : analysis(method.framing(), sample_rate),
              estimator(method.make_estimator(analysis.sizes())),
              synthesis(method.framing(), sample_rate),
              tail(synthesis.sizes().overlap()) {}

        Stft analysis;
        std::unique_ptr<Estimator> estimator;
        Stft synthesis;
        std::vector<float> tail;  ///< The wind that earlier frames put into the next stretch.
    };

    /// Some samples, and the frames that start within them.
    struct Piece {
        std::size_t count = 0;
        std::size_t frames = 0;
        Matrix input;  ///< To the end of the last frame.
        Matrix cleaned;
        Spectrogram noisy;  ///< Each channel's frames in turn.
        Spectrogram wind;

        Spectra of(Spectrogram& spectra, std::size_t channel) const {
            return spectra.view().row_range(channel * frames, frames);
        }
    };

    Piece take_stretch() {
        const std::size_t count = std::min(waiting_.size(), kFrames * sizes_.hop);
        const std::size_t frames = (count + sizes_.hop - 1) / sizes_.hop;
        const std::size_t length = frames * sizes_.hop + sizes_.overlap();
        Piece stretch{.count = count,
                      .frames = frames,
                      .input = Matrix(channels_.size(), length),
                      .cleaned = Matrix(channels_.size(), length),
                      .noisy = Spectrogram(channels_.size() * frames, sizes_.bins),
                      .wind = Spectrogram(channels_.size() * frames, sizes_.bins)};
        copy(waiting_.view().column_range(0, std::min(waiting_.size(), length)),
             stretch.input.view());
        waiting_.pop(count);
        return stretch;
    }

    /// Moves every stretch on by a stage, and delivers the one that is done while they work.
    void step() {
        Piece done = take_stretch();
        tasks_.wait();
        std::ranges::for_each(stages_, [&](Piece& stretch) { std::swap(stretch, done); });
        // Another thread takes the oldest task, and so estimation, the longest, comes first.
        for (const Stage stage : {kEstimation, kAnalysis, kSynthesis}) {
            for (std::size_t i = 0; stages_.at(stage).count > 0 && i < channels_.size(); ++i) {
                tasks_.run([this, stage, i] { work(stage, i); });
            }
        }
        const std::size_t skipped = std::min(lead_, done.count);
        lead_ -= skipped;
        if (const std::size_t count = done.count - skipped; count > 0) {
            cleaning_.sink({done.input.view().column_range(skipped, count),
                            done.cleaned.view().column_range(skipped, count),
                            cleaning_.depth == 0});
        }
    }

    void work(Stage stage, std::size_t number) {
        Piece& stretch = stages_.at(stage);
        Channel& channel = channels_[number];
        const Spectra noisy = stretch.of(stretch.noisy, number);
        const Spectra wind = stretch.of(stretch.wind, number);
        if (stage == kAnalysis) {
            channel.analysis.analyse(stretch.input[number], noisy);
        } else if (stage == kEstimation) {
            channel.estimator->estimate(noisy, wind);
        } else {
            const std::span<float> samples = stretch.cleaned[number];
            std::ranges::copy(channel.tail, samples.begin());
            channel.synthesis.synthesise(wind, samples);
            std::ranges::copy(samples.last(channel.tail.size()), channel.tail.begin());
            cleaning_.subtract(stretch.input[number], samples);
        }
    }

    Cleaning cleaning_;
    FrameSizes sizes_;
    AudioQueue waiting_;
    std::size_t lead_;  ///< Of the silence that the first frames start in, not yet dropped.
    std::deque<Channel> channels_;
    std::array<Piece, kStages> stages_;
    Tasks tasks_;
};

}  // namespace

std::unique_ptr<AudioProcessor> make_causal_cleaner(Cleaning cleaning) {
    return std::make_unique<CausalCleaner>(std::move(cleaning));
}

}  // namespace leeward
