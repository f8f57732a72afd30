#include "align/listener.h"

#include <cmath>
#include <numeric>

#include "align/voicing.h"
#include "dsp/random.h"

namespace leeward::aligning {
namespace {

constexpr asr::LanguageWeights kPhoneWeights{.scale = 3, .penalty = 0};
constexpr asr::Beam kPhoneBeam{.width = 25, .most_paths = 1000};
constexpr float kNoiseFloor = 3e-3F;

/// A right script costs about 2 more in a frame than free phones do, and a wrong one more by the
/// contrast. The allowance lies between.
constexpr float kLeastAllowance = 2.1F;
constexpr float kAllowanceShare = 0.11F;  ///< Of the contrast.
constexpr float kSilenceShare = 0.4F;     ///< Of the allowance.
/// The contrast is measured on every other run of this many frames, and starts from a usual one.
constexpr std::size_t kSampledFrames = 16;
constexpr double kUsualContrast = 20;
constexpr double kUsualContrastWeight = 400;

/// A longer one is a steady noise.
constexpr Index kLongestPhoneFrames = 25;
/// Speech reaches this far from each phone that is heard.
constexpr Index kReachFrames = 30;
constexpr double kLeastSpeechShare = 0.7;
constexpr float kLoudRatio = 6;
constexpr std::size_t kQuickPhones = 7;
constexpr Index kQuickFrames = 65;
/// Of the allowance, where only the first hearing had phones.
constexpr float kDoubtfulShare = 0.45F;

asr::EnsembleOptions with_one_voter(const asr::Model& model, asr::EnsembleOptions options) {
    if (!model.chooses() && options.only.empty()) {
        options.only = model.members.front().name;
    }
    return options;
}

/// By frame: the root mean square of the differences between samples, in which wind counts little.
std::vector<float> levels_of(std::span<const float> samples) {
    std::vector<float> levels(asr::frame_count(samples.size()));
    for (std::size_t frame = 0; frame < levels.size(); ++frame) {
        double energy = 0;
        for (std::size_t i = frame * asr::kFrameHop + 1; i < (frame + 1) * asr::kFrameHop; ++i) {
            const double change = samples[i] - samples[i - 1];
            energy += change * change;
        }
        levels[frame] = static_cast<float>(std::sqrt(energy / asr::kFrameHop));
    }
    return levels;
}

/// No microphone gives digital silence, so a model does not know it for silence. Returns its level,
/// which follows that of the loud frames.
float add_noise_floor(std::span<float> samples, std::span<const float> levels) {
    const auto floor = static_cast<float>(
        kNoiseFloor * std::inner_product(levels.begin(), levels.end(), levels.begin(), 0.0) /
        std::accumulate(levels.begin(), levels.end(), 1e-300));
    Random random(0);
    std::ranges::for_each(samples, [&](float& x) { x += floor * random.uniform(-1, 1); });
    return floor;
}

/// The frames that stand far above most others.
std::vector<HeardPhone> loud_frames(const std::vector<float>& levels, float floor) {
    std::vector<float> ordered = levels;
    const auto median = ordered.begin() + std::ssize(ordered) / 2;
    std::ranges::nth_element(ordered, median);
    std::vector<HeardPhone> loud;
    for (Index frame = 0; frame < levels.size(); ++frame) {
        if (levels[frame] > kLoudRatio * std::max(*median, floor)) {
            loud.push_back({frame, 1, asr::kGarbage});
        }
    }
    return loud;
}

/// Adds the phones that come as quickly as speech has them. Noise passes for slower ones.
std::vector<HeardPhone> with_quick(std::vector<HeardPhone> sounds,
                                   std::span<const HeardPhone> phones) {
    for (std::size_t i = 0; i + kQuickPhones <= phones.size(); ++i) {
        const Index frames = phones[i + kQuickPhones - 1].first_frame - phones[i].first_frame;
        if (frames <= kQuickFrames) {
            sounds.push_back({phones[i].first_frame, frames, asr::kGarbage});
        }
    }
    return sounds;
}

/// In order, from 0 up to `count`.
std::vector<Index> frames_near(std::vector<HeardPhone> sounds, std::size_t count) {
    std::ranges::sort(sounds, {}, &HeardPhone::first_frame);
    std::vector<Index> frames;
    Index frame = 0;
    for (const HeardPhone& sound : sounds) {
        const std::size_t end = sound.first_frame + sound.frames + kReachFrames;
        frame = std::max(frame + kReachFrames, sound.first_frame) - kReachFrames;
        for (; frame < std::min(end, count); ++frame) {
            frames.push_back(frame);
        }
    }
    return frames;
}

}  // namespace

Listener::Listener(const asr::Model& model, const asr::EnsembleOptions& options)
    : hmm_(model.hmm),
      ensemble_(model, with_one_voter(model, options)),
      any_phones_(
          asr::NGram(model.phone_bigram),
          [this](const std::string& name) {
              const auto phone = std::ranges::find(hmm_.phones, name);
              return std::vector(
                  phone == hmm_.phones.end() ? 0 : 1,
                  asr::Pronunciation{static_cast<asr::Phone>(phone - hmm_.phones.begin())});
          },
          kPhoneWeights) {}

/// How much more a frame of speech costs as the wrong phone than as the best. Noise and masks blur
/// the phones, and make a wrong script cheaper along with them.
float Listener::contrast(asr::Scorer& scorer, const asr::BestPath& path) const {
    double total = kUsualContrast * kUsualContrastWeight;
    double count = kUsualContrastWeight;
    for (const asr::Visit& visit : path.visits) {
        for (std::size_t row = visit.first_frame; row < visit.first_frame + visit.frames; ++row) {
            if (visit.place.phone == asr::kSilence || row / kSampledFrames % 2 == 1) {
                continue;
            }
            scorer.seek(row);
            for (std::size_t phone = asr::kFirstSpeechPhone; phone < hmm_.phones.size(); ++phone) {
                total +=
                    scorer.cost(hmm_.state({static_cast<asr::Phone>(phone), 1, asr::kSilence})) -
                    scorer.cost(hmm_.state(visit.place));
                ++count;
            }
        }
    }
    return static_cast<float>(total / count);
}

void Listener::listen(std::span<const float> samples, std::span<const Index> frames,
                      Heard& heard) const {
    const auto number = static_cast<Index>(heard.scorers.size());
    asr::Scorer& scorer = heard.scorers.emplace_back(std::move(ensemble_.hear(samples)[0]));
    std::unique_ptr<asr::Decoder> decoder;
    if (!idle_decoders_.try_pop(decoder)) {
        decoder = std::make_unique<asr::Decoder>(hmm_, any_phones_);
    }
    const asr::BestPath path = decoder->decode(scorer, kPhoneBeam);
    idle_decoders_.push(std::move(decoder));
    const float allowance = kLeastAllowance + kAllowanceShare * contrast(scorer, path);
    heard.phones.clear();
    for (const asr::Visit& visit : path.visits) {
        const bool is_speech = visit.place.phone != asr::kSilence;
        if (is_speech && visit.place.position == 0) {
            heard.phones.push_back({frames[visit.first_frame], 0, visit.place.phone});
        }
        if (is_speech) {
            heard.phones.back().frames += static_cast<Index>(visit.frames);
        }
        for (auto row = static_cast<Index>(visit.first_frame);
             row < visit.first_frame + visit.frames; ++row) {
            scorer.seek(row);
            heard.frames[frames[row]] = {number, row, scorer.cost(hmm_.state(visit.place)),
                                         is_speech ? allowance : kSilenceShare * allowance};
        }
    }
    std::erase_if(heard.phones,
                  [](const HeardPhone& phone) { return phone.frames > kLongestPhoneFrames; });
}

// Features have their mean removed, and members are chosen, over all that is heard at once. So
// sparse speech is heard again, without what lies between. At first it may pass for no phone at
// all, and then its level finds it.
Heard Listener::hear(std::vector<float> samples, Index first_frame) const {
    const std::vector<float> levels = levels_of(samples);
    std::vector<HeardPhone> loud = loud_frames(levels, add_noise_floor(samples, levels));
    const auto is_voiceless = [near = frames_near_voice(samples)](const HeardPhone& sound) {
        return !near[sound.first_frame];
    };
    std::erase_if(loud, std::cref(is_voiceless));
    std::vector<Index> frames(levels.size());
    std::iota(frames.begin(), frames.end(), 0);
    Heard heard{.frames = std::vector<Heard::Frame>(frames.size())};
    listen(samples, frames, heard);
    const std::vector<Index> doubtful = frames_near(heard.phones, levels.size());
    while (true) {
        const auto last_heard = static_cast<double>(frames.size());
        std::erase_if(heard.phones, std::cref(is_voiceless));
        frames = frames_near(with_quick(loud, heard.phones), levels.size());
        if (frames.empty() ||
            static_cast<double>(frames.size()) >= kLeastSpeechShare * last_heard) {
            break;
        }
        std::vector<float> speech;
        for (const Index frame : frames) {
            const auto hop = std::span(samples).subspan(frame * asr::kFrameHop, asr::kFrameHop);
            speech.insert(speech.end(), hop.begin(), hop.end());
        }
        listen(speech, frames, heard);
    }
    // Far from speech, a word must gain nothing by dwelling on a noise.
    for (Index frame = 0; frame < heard.frames.size(); ++frame) {
        heard.frames[frame].allowance *= std::ranges::binary_search(frames, frame) ? 1
                                         : std::ranges::binary_search(doubtful, frame)
                                             ? kDoubtfulShare
                                             : 0;
    }
    std::ranges::for_each(heard.phones,
                          [=](HeardPhone& phone) { phone.first_frame += first_frame; });
    return heard;
}

}  // namespace leeward::aligning
