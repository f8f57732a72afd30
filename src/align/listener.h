#pragma once

#include <tbb/concurrent_queue.h>

#include "align/script_graph.h"
#include "asr/decoder.h"
#include "asr/ensemble.h"

namespace leeward::aligning {

struct HeardPhone {
    Index first_frame;  ///< In the whole recording.
    Index frames;
    asr::Phone phone;
};

/// A piece of a recording, as it sounds with no script in mind.
struct Heard {
    struct Frame {
        Index scorer;
        Index row;        ///< Its frame there.
        float best_cost;  ///< On the best path through any phones.
        float allowance;  ///< How much more than that a script may cost, and still be what is said.
    };

    std::vector<asr::Scorer> scorers;
    std::vector<Frame> frames;
    std::vector<HeardPhone> phones;  ///< Of speech, on that path.
};

/// Threads may share one.
class Listener {
public:
    /// The model must outlive it. Where its members vote, only the first one listens.
    Listener(const asr::Model& model, const asr::EnsembleOptions& options);

    /// The samples are at least one frame.
    Heard hear(std::vector<float> samples, Index first_frame) const;

private:
    float contrast(asr::Scorer& scorer, const asr::BestPath& path) const;
    /// Hears `samples`, which are those of `frames`, in place of what was heard there before.
    void listen(std::span<const float> samples, std::span<const Index> frames, Heard& heard) const;

    const asr::Hmm& hmm_;
    asr::Ensemble ensemble_;
    asr::WordLoop any_phones_;
    mutable tbb::concurrent_queue<std::unique_ptr<asr::Decoder>> idle_decoders_;
};

}  // namespace leeward::aligning
