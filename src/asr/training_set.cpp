#include "asr/training_set.h"

#include "dsp/full_scale.h"

namespace leeward::asr {
namespace {

// For each frame. An utterance is all its audio, then its features, then its labels.
constexpr std::size_t kAudioBytes = kFrameHop * sizeof(std::int16_t);
constexpr std::size_t kFeatureBytes = kFeatures * sizeof(float);

std::size_t features_offset(const TrainingSet::Utterance& utterance) {
    return utterance.offset + utterance.frames * kAudioBytes;
}

std::size_t labels_offset(const TrainingSet::Utterance& utterance) {
    return features_offset(utterance) + utterance.frames * kFeatureBytes;
}

}  // namespace

void TrainingSet::add(Utterance utterance, std::span<const float> samples) {
    utterance.frames = frame_count(samples.size());
    utterance.offset =
        end_.fetch_add(utterance.frames * (kAudioBytes + kFeatureBytes + sizeof(FrameLabel)));
    std::vector<std::int16_t> rounded = as_16_bits(samples);
    rounded.resize(utterance.frames * kFrameHop);
    storage_.write(utterance.offset, std::as_bytes(std::span(rounded)));
    set_features(utterance, cepstral_features(mel_powers(samples).view()));
    const std::scoped_lock lock(mutex_);
    utterances_.push_back(std::move(utterance));
}

void TrainingSet::sort() { std::ranges::sort(utterances_, {}, &Utterance::id); }

std::vector<float> TrainingSet::audio(const Utterance& utterance) const {
    std::vector<std::int16_t> rounded(utterance.frames * kFrameHop);
    storage_.read(utterance.offset, std::as_writable_bytes(std::span(rounded)));
    return {rounded.begin(), rounded.end()};
}

Matrix TrainingSet::features(const Utterance& utterance) const {
    Matrix features(utterance.frames, kFeatures);
    storage_.read(features_offset(utterance), std::as_writable_bytes(features.values()));
    return features;
}

void TrainingSet::set_features(const Utterance& utterance, const Matrix& features) {
    storage_.write(features_offset(utterance), std::as_bytes(features.values()));
}

std::vector<FrameLabel> TrainingSet::labels(const Utterance& utterance) const {
    std::vector<FrameLabel> labels(utterance.aligned ? utterance.frames : 0);
    storage_.read(labels_offset(utterance), std::as_writable_bytes(std::span(labels)));
    return labels;
}

void TrainingSet::set_labels(Utterance& utterance, std::span<const FrameLabel> labels) {
    storage_.write(labels_offset(utterance), std::as_bytes(labels));
    utterance.aligned = !labels.empty();
}

Talkers TrainingSet::talkers(const std::string& except) const {
    const auto next = [this, except](Random& random) {
        const Utterance* choice = nullptr;
        for (int tries = 0; tries < 30 && (choice == nullptr || choice->speaker == except);
             ++tries) {
            choice = &utterances_[random.below(utterances_.size())];
        }
        std::vector<float> samples = audio(*choice);
        samples.resize(std::max<std::size_t>(samples.size(), 1));
        return levelled_clip(samples);
    };
    return [next](std::uint64_t seed) { return std::make_unique<ClipSequence>(next, seed); };
}

}  // namespace leeward::asr
