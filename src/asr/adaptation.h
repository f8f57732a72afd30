#pragma once

// Feature-space maximum likelihood linear regression, or fMLLR (Gales, 1998): the affine map under
// which one speaker's features, in one place, best fit the states that they are aligned to.

#include <vector>

#include "asr/decoder.h"

namespace leeward::asr {

/// Of speech. A transform from less gains nothing.
constexpr std::size_t kLeastFramesToAdapt = 500;

/// (kFeatures + 1, kFeatures): a frame with a 1 after it is multiplied by this.
using Transform = Matrix;

/// From and to (frames, kFeatures). An empty transform changes nothing.
Matrix transformed(const Transform& transform, const Matrix& features);

/// What the transform adds to the log-likelihood of each frame.
double log_determinant(const Transform& transform);

/// Learns one transform from utterances whose states are known or guessed.
class Adaptation {
public:
    /// `features` is (frames, kFeatures), and must outlive this. `places` has one for each frame.
    void add(const Hmm& hmm, const Matrix& features, std::span<const Place> places);
    void add(const Hmm& hmm, const Matrix& features, const BestPath& path);

    /// Those of speech.
    std::size_t frames() const { return frames_; }

    /// By expectation-maximisation against `mixtures`, which are by state. The fewer the frames,
    /// the nearer it stays to the identity. It does not depend on the thread count.
    Transform learn(const std::vector<Mixture>& mixtures, int iterations) const;

    /// An utterance, with what each of its frames is and how much it counts.
    struct Lesson {
        const Matrix* features;
        std::vector<State> states;
        std::vector<float> weights;
    };

private:
    std::vector<Lesson> lessons_;
    std::size_t frames_ = 0;
};

}  // namespace leeward::asr
