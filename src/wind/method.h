#pragma once

#include <memory>
#include <optional>

#include "dsp/stft.h"

namespace leeward {

/// What an estimator makes of one frame of one channel, as logits.
struct Judgement {
    float presence;        ///< That wind blows.
    float share;           ///< The wind's, of the power above 80 Hz.
    bool has_wind = true;  ///< False if the row of wind was not filled in.
};

/// Some frames of a group of channels. Row t * channels + c is frame t of channel c.
struct Estimate {
    ConstSpectra noisy;
    /// It has no rows if it is not wanted. It starts as zeros, unless the method judges.
    Spectra wind;
    std::span<Judgement> judgements;  ///< For each row, if the method judges.
    /// Where the presence is surely less than this, the wind will not be used.
    float least_presence;
    std::size_t context;  ///< Nor will it in so many frames at the start.
};

/// The working state of one method on one group. It sees spectra and nothing else.
class Estimator {
public:
    virtual ~Estimator() = default;

    /// Of a whole block, unless this is a CausalEstimator.
    virtual void estimate(const Estimate& estimate) = 0;
    /// Forgets the frames so far.
    virtual void reset() noexcept {}
};

/// Takes the next frames of a stream, and allocates only in its constructor.
class CausalEstimator : public Estimator {
public:
    static constexpr std::size_t kMostFrames = 24;

    void estimate(const Estimate& estimate) noexcept override = 0;
    void reset() noexcept override = 0;
};

/// How a recording is cut into blocks that are cleaned apart, and so in parallel.
struct Blocking {
    double block_seconds;
    double before_seconds;  ///< Context that is seen before a block,
    double after_seconds;   ///< and after it.
    double fade_seconds;    ///< The start of the context after, which fades into the next block.
};

/// A way to estimate wind. It is immutable, and shared by any number of streams.
class Method {
public:
    virtual ~Method() = default;

    virtual Framing framing() const = 0;
    /// Nothing for a causal method.
    virtual std::optional<Blocking> blocking() const = 0;
    /// Whether it says when wind is present. Only such a method takes channels together, and has
    /// its estimate gated and finished; the papers' methods stay as they were printed.
    bool judges() const { return judged_bins() > 0; }
    /// How many of the lowest bins it estimates, if it judges.
    virtual std::size_t judged_bins() const { return 0; }
    /// The estimator must not outlive the method.
    virtual std::unique_ptr<Estimator> make_estimator(const FrameSizes& sizes,
                                                      std::size_t channels) const = 0;
};

}  // namespace leeward
