#pragma once

#include <atomic>
#include <mutex>

#include "asr/features.h"
#include "asr/hmm.h"
#include "dsp/storage.h"
#include "noise/sources.h"

namespace leeward::asr {

/// What a frame is aligned to.
struct FrameLabel {
    Place place;
    bool enters = false;  ///< Whether the frame before is in another state.
};

/// A corpus, with each utterance's audio, current features and current alignment kept in storage:
/// 173 MB for an hour.
class TrainingSet {
public:
    struct Utterance {
        std::string id;
        std::string speaker;
        std::string words;  ///< With spaces between.
        std::string voice;  ///< Utterances with the same one may share a transform.
        std::size_t frames = 0;
        std::size_t offset = 0;
        bool aligned = false;
    };

    explicit TrainingSet(Storage& storage) : storage_(storage) {}

    /// With its features. Threads may add at once.
    void add(Utterance utterance, std::span<const float> samples);
    /// A noise for the ensemble to rehearse. Threads may add at once.
    void add_sound(std::string name, std::span<const float> samples);
    /// Ends the adding, in an order that does not depend on the threads.
    void sort();

    std::span<Utterance> utterances() { return utterances_; }

    /// At an arbitrary level.
    std::vector<float> audio(const Utterance& utterance) const;
    Matrix features(const Utterance& utterance) const;
    void set_features(const Utterance& utterance, const Matrix& features);
    std::vector<FrameLabel> labels(const Utterance& utterance) const;
    void set_labels(Utterance& utterance, std::span<const FrameLabel> labels);

    /// Voices from the corpus. They are not `except`, if there is anyone else.
    Talkers talkers(const std::string& except) const;
    bool has_sounds() const { return !sounds_.empty(); }
    /// Each is a few of the added sounds, by turns.
    Talkers sounds() const;

private:
    /// Finds room for `bytes_per_frame`, and stores the audio at its start.
    void store_audio(Utterance& utterance, std::span<const float> samples,
                     std::size_t bytes_per_frame);
    Clip clip(const Utterance& utterance) const;

    Storage& storage_;
    std::atomic<std::size_t> end_ = 0;
    std::mutex mutex_;
    std::vector<Utterance> utterances_;
    std::vector<Utterance> sounds_;  ///< With audio alone.
};

}  // namespace leeward::asr
