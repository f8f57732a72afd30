#pragma once

#include <memory>
#include <optional>

#include "dsp/stft.h"

namespace leeward {

/// The working state of one method on one channel. It sees spectra and nothing else.
class Estimator {
public:
    virtual ~Estimator() = default;

    /// Fills `wind`, which has the shape of `noisy` and starts as zeros.
    ///
    /// A block method gets one whole block. A causal method gets the next frames of a stream, at
    /// most `kCausalFrames` of them, and must neither allocate nor throw.
    virtual void estimate(ConstSpectra noisy, Spectra wind) = 0;

    static constexpr std::size_t kCausalFrames = 48;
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
    /// The estimator must not outlive the method.
    virtual std::unique_ptr<Estimator> make_estimator(const FrameSizes& sizes) const = 0;
};

}  // namespace leeward
