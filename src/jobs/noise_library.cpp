#include "jobs/noise_library.h"

#include <algorithm>

#include "corpus/corpus.h"
#include "dsp/levels.h"
#include "media/audio_reader.h"
#include "media/media_files.h"
#include "noise/wind_synthesiser.h"

namespace leeward::jobs {
namespace {

constexpr std::size_t kLongestNoiseSeconds = 600;
constexpr std::size_t kLongestUtteranceSeconds = 60;

}  // namespace

Clip load_clip(const Path& path, int sample_rate, std::size_t most_seconds) {
    media::AudioReader reader(path, sample_rate);
    const ConstMatrixView audio = reader.read(most_seconds * static_cast<std::size_t>(sample_rate));
    std::span<const float> loudest = audio[0];
    for (std::size_t channel = 1; channel < audio.rows; ++channel) {
        loudest = energy(audio[channel]) > energy(loudest) ? audio[channel] : loudest;
    }
    if (energy(loudest) == 0) {
        throw io::FileError(path, "is silent, so it cannot be used as noise");
    }
    return levelled_clip(loudest);
}

NoiseLibrary::NoiseLibrary(const std::string& name) : name_(name) {
    if (name.starts_with("babble:") || name.starts_with("talker:")) {
        const Path folder = name.substr(name.find(':') + 1);
        for (const Path& file : media::list_media(folder)) {
            const Path path = std::filesystem::canonical(folder / file);
            speakers_[corpus::speaker_of(path)].push_back(path);
        }
    } else if (name != "white" && name != "wind") {
        file_ = name;
        load_clip(file_, StreamFormat::kLowestRate,
                  kLongestNoiseSeconds);  // fails once, not for each input
    }
}

std::unique_ptr<NoiseSource> NoiseLibrary::make(int sample_rate, std::uint64_t seed,
                                                const Path& speech) {
    if (!speakers_.empty()) {
        return make_talkers(sample_rate, seed, speech);
    }
    if (name_ == "white") {
        return std::make_unique<WhiteNoise>(seed);
    }
    if (name_ == "wind") {
        return std::make_unique<WindSynthesiser>(sample_rate, seed);
    }
    const std::scoped_lock lock(mutex_);
    Clip& clip = file_by_rate_[sample_rate];
    if (!clip) {
        clip = load_clip(file_, sample_rate, kLongestNoiseSeconds);
    }
    return looped(clip, seed);
}

std::unique_ptr<NoiseSource> NoiseLibrary::make_talkers(int sample_rate, std::uint64_t seed,
                                                        const Path& speech) const {
    const Path own = std::filesystem::canonical(speech);
    const std::string own_speaker = corpus::speaker_of(own);
    std::vector<const Utterances*> others;
    for (const auto& [speaker, utterances] : speakers_) {
        if (speaker != own_speaker || speakers_.size() == 1) {
            others.push_back(&utterances);
        }
    }
    Random random(seed);
    for (std::size_t i = others.size(); i > 1; --i) {
        std::swap(others[i - 1], others[random.below(i)]);
    }
    std::size_t taken = 0;
    const Talkers talkers = [&](std::uint64_t own_seed) {
        Utterances utterances = *others[taken++ % others.size()];
        if (std::erase(utterances, own); utterances.empty()) {
            throw io::FileError(speech, "is the only speech in " + name_);
        }
        const auto next = [utterances, sample_rate](Random& choice) {
            return load_clip(utterances[choice.below(utterances.size())], sample_rate,
                             kLongestUtteranceSeconds);
        };
        return std::make_unique<ClipSequence>(next, own_seed);
    };
    return name_.starts_with("babble:") ? babble(talkers, seed) : talkers(derive_seed(seed, "0"));
}

}  // namespace leeward::jobs
