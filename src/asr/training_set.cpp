#include "asr/training_set.h"

#include <array>

#include "dsp/full_scale.h"

namespace leeward::asr {
namespace {

constexpr std::size_t kSoundsInAPlace = 4;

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

void TrainingSet::store_audio(Utterance& utterance, std::span<const float> samples,
                              std::size_t bytes_per_frame) {
    utterance.frames = frame_count(samples.size());
    utterance.offset = end_.fetch_add(utterance.frames * bytes_per_frame);
    std::vector<std::int16_t> rounded = as_16_bits(samples);
    rounded.resize(utterance.frames * kFrameHop);
    storage_.write(utterance.offset, std::as_bytes(std::span(rounded)));
}

void TrainingSet::add(Utterance utterance, std::span<const float> samples) {
    store_audio(utterance, samples, kAudioBytes + kFeatureBytes + sizeof(FrameLabel));
    set_features(utterance, cepstral_features(mel_powers(samples).view()));
    const std::scoped_lock lock(mutex_);
    utterances_.push_back(std::move(utterance));
}

void TrainingSet::add_sound(std::string name, std::span<const float> samples) {
    Utterance sound{std::move(name)};
    store_audio(sound, samples, kAudioBytes);
    const std::scoped_lock lock(mutex_);
    sounds_.push_back(std::move(sound));
}

void TrainingSet::sort() {
    std::ranges::sort(utterances_, {}, &Utterance::id);
    std::ranges::sort(sounds_, {}, &Utterance::id);
}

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

Clip TrainingSet::clip(const Utterance& utterance) const {
    std::vector<float> samples = audio(utterance);
    samples.resize(std::max<std::size_t>(samples.size(), 1));
    return levelled_clip(samples);
}

Talkers TrainingSet::sounds() const {
    return [this](std::uint64_t seed) {
        Random random(seed);
        std::array<Clip, kSoundsInAPlace> clips;
        std::ranges::generate(clips, [&] { return clip(sounds_[random.below(sounds_.size())]); });
        return std::make_unique<ClipSequence>(
            [clips](Random& choice) { return clips[choice.below(clips.size())]; }, seed + 1);
    };
}

Talkers TrainingSet::talkers(const std::string& except) const {
    const auto next = [this, except](Random& random) {
        const Utterance* choice = nullptr;
        for (int tries = 0; tries < 30 && (choice == nullptr || choice->speaker == except);
             ++tries) {
            choice = &utterances_[random.below(utterances_.size())];
        }
        return clip(*choice);
    };
    return [next](std::uint64_t seed) { return std::make_unique<ClipSequence>(next, seed); };
}

}  // namespace leeward::asr
