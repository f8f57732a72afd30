#pragma once

#include <array>
#include <cstdint>

#include "dsp/audio_processor.h"
#include "wind/controls.h"
#include "wind/directions.h"
#include "wind/finisher.h"
#include "wind/gate.h"
#include "wind/marks.h"
#include "wind/method.h"
#include "wind/offset.h"

namespace leeward {

/// What the engine found in one hop of a group.
struct Hop {
    bool gate_open = false;  ///< For any channel, in any frame that covers it.
    bool changed = false;
    Energies energies;

    void operator+=(const Hop& more) {
        gate_open = gate_open || more.gate_open;
        changed = changed || more.changed;
        energies += more.energies;
    }
};

/// The one way through for audio, in files and live: frames, the estimate, the gate, overlap-add
/// and the subtraction, for a group of channels. It uses no thread and no file. With a causal
/// method, only the constructor allocates, and the result does not depend on how calls divide the
/// frames.
class Engine {
public:
    /// Which frames a call takes. The input has silence before and after it.
    struct Frames {
        std::ptrdiff_t start;  ///< The first one's first sample.
        std::size_t count;
        std::size_t origin = 0;  ///< Where the input starts in the recording, for the marks.
        /// With look-ahead: so many at the start, whose output will not be used.
        std::size_t context = 0;
    };

    /// A method that looks ahead gets a whole block of at most `block_frames` in one call. The
    /// method and the marks must outlive the engine.
    Engine(const Method& method, StreamFormat group, const Marks& marks,
           std::size_t block_frames = 0);

    const FrameSizes& sizes() const { return stft_.sizes(); }
    /// Forgets the audio so far.
    void reset() noexcept;

    /// Takes the next frames, and finishes the first hop of each: in `output`, which is laid out as
    /// `input` but lies apart from it, and in `hops`. A change of settings glides over one hop.
    void process(ConstMatrixView input, Frames frames, const Settings& settings, MatrixView output,
                 std::span<Hop> hops);

private:
    /// The weights of the input and of the wind in the output.
    using Blend = std::array<float, 2>;

    struct Channel {
        Offset offset;
        Gate gate;
        Finisher finisher;
        std::size_t hops_to_go = 0;  ///< Those that its last open frame still covers.
    };

    Channel fresh_channel() const {
        return {{}, Gate(looks_ahead_), Finisher(std::min(sizes().bins, judged_bins_))};
    }
    Spectra frames_of(Spectrogram& rows, std::size_t channel, std::size_t first, std::size_t count);
    Overlap samples_of(Frames frames, std::size_t t, std::size_t count, std::size_t length) const;

    void analyse(ConstMatrixView input, Frames frames) noexcept;
    void decide(Frames frames, std::size_t length, float threshold) noexcept;
    void finish_wind(std::size_t frames) noexcept;
    float audible_energy(std::span<const std::complex<float>> frame) const noexcept;
    Energies energies(std::size_t row) const noexcept;
    void play(std::size_t channel, std::span<const float> input, Frames frames, Blend wanted,
              std::span<float> output, std::span<Hop> hops) noexcept;

    const Marks& marks_;
    int sample_rate_;
    bool looks_ahead_;
    bool judges_;
    std::size_t judged_bins_;
    bool is_field_;
    Stft stft_;
    std::size_t most_frames_;
    std::unique_ptr<Estimator> estimator_;
    std::vector<Channel> channels_;
    std::optional<Directions> directions_;
    std::optional<Blend> blend_;

    // Row t * channels + c is frame t of channel c.
    Spectrogram noisy_;
    Spectrogram wind_;
    std::vector<float> noisy_energies_;
    std::vector<Judgement> judgements_;
    std::vector<std::uint8_t> open_;

    std::vector<float> offsets_;
    std::vector<float> samples_;  ///< The wind of a few frames.
    Matrix tails_;                ///< What each channel's frames so far put into the next hops.
};

}  // namespace leeward
