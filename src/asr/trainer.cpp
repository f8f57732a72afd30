#include "asr/trainer.h"

#include <array>
#include <cmath>
#include <stdexcept>

#include "asr/adaptation.h"
#include "asr/conditions.h"
#include "asr/estimation.h"
#include "asr/ngram.h"
#include "asr/tying.h"
#include "transcript/text.h"

namespace leeward::asr {
namespace {

using Utterance = TrainingSet::Utterance;
using Sitting = Estimation::Sitting;

/// The flat start's rounds, by their Gaussians in a state. They use this many frames.
constexpr std::array<std::size_t, 22> kFirstRounds{1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2,
                                                   2, 3, 3, 3, 3, 4, 4, 4, 6, 6, 6};
constexpr std::size_t kFirstFrames = 150000;
/// After the flat start, a word's later pronunciations must fit this much better than its first.
/// Monophones cannot tell near variants apart, and are only blurred by trying.
constexpr float kTriphoneVariantCost = 25;
constexpr float kMonophoneVariantCost = 200;
constexpr std::size_t kMonophoneGaussians = 15;
constexpr std::size_t kTriphoneGaussians = 12;
constexpr std::size_t kConditionGaussians = 48;
constexpr std::size_t kConditionFrames = 100000;
/// About as much as a speaker gives in use. Shorter sittings also rehearse more places.
constexpr std::size_t kSittingFrames = 6000;

struct Recipe {
    std::string name;
    Condition condition = Condition::kAsRecorded;
    bool removes_wind = false;
    std::vector<MaskChoice> masks{1};  ///< Several take turns, in training only.
};

std::vector<Recipe> recipes_for(const TrainingOptions& options, bool has_sounds) {
    if (options.multi_style) {
        return {{.name = "multi-style", .masks = options.masks}};
    }
    std::vector<Recipe> recipes;
    for (const MaskChoice& mask : options.masks) {
        recipes.push_back({.name = mask.name, .masks = {mask}});
    }
    if (!recipes.empty()) {
        return recipes;
    }
    const auto masked = [](const std::string& name, Condition condition, MaskKind kind,
                           float snr_db) {
        return Recipe{name, condition, false, {{name, kind, snr_db}}};
    };
    recipes = {{"none"},
               {"talker", Condition::kTalker},
               masked("babble@15", Condition::kLoudTalker, MaskKind::kBabble, 15),
               masked("babble@22", Condition::kFaintTalker, MaskKind::kBabble, 22),
               {"steady", Condition::kSteady},
               masked("white@25", Condition::kSteady, MaskKind::kWhite, 25),
               {.name = "wind", .condition = Condition::kWind, .removes_wind = true}};
    if (options.triphones) {
        recipes.push_back({"impacts", Condition::kImpacts});
    }
    if (has_sounds) {
        recipes.push_back({"sounds", Condition::kSounds});
    }
    return recipes;
}

std::size_t frames_in(const Sitting& sitting) {
    std::size_t frames = 0;
    std::ranges::for_each(sitting, [&](const Utterance* one) { frames += one->frames; });
    return frames;
}

/// Each voice's utterances in order, cut whenever there are `frames`. What is left over joins the
/// last.
std::vector<Sitting> sittings_of(std::vector<Utterance*> utterances, std::size_t frames) {
    std::ranges::stable_sort(utterances, {}, &Utterance::voice);
    std::vector<Sitting> sittings;
    for (auto first = utterances.begin(); first != utterances.end();) {
        const auto end = std::ranges::upper_bound(first, utterances.end(), (*first)->voice, {},
                                                  &Utterance::voice);
        std::size_t left = frames_in({first, end});
        sittings.emplace_back();
        for (std::size_t held = 0; first != end; ++first) {
            if (!sittings.back().empty() && held >= frames && 2 * left >= frames) {
                sittings.emplace_back();
                held = 0;
            }
            sittings.back().push_back(*first);
            held += (*first)->frames;
            left -= (*first)->frames;
        }
    }
    return sittings;
}

/// Evenly through the shorter utterances, on which a flat start finds its way soonest.
std::vector<Utterance*> first_lessons(std::vector<Utterance*> utterances, std::size_t frames) {
    std::ranges::stable_sort(utterances, {}, &Utterance::frames);
    std::size_t shorter = 0;
    std::size_t count = 0;
    for (; count < utterances.size() && shorter < std::max(frames / 3, kFirstFrames); ++count) {
        shorter += utterances[count]->frames;
    }
    std::vector<Utterance*> chosen;
    for (std::size_t i = 0; i < count; ++i) {
        if (i * kFirstFrames % shorter < kFirstFrames) {
            chosen.push_back(utterances[i]);
        }
    }
    return chosen;
}

class Trainer {
public:
    Trainer(TrainingSet& set, const Lexicon& lexicon, const TrainingOptions& options,
            const std::function<void(double)>& progress)
        : set_(set),
          lexicon_(lexicon),
          options_(options),
          recipes_(recipes_for(options, set.has_sounds())),
          estimation_(set, lexicon, [this, &progress](std::size_t frames) {
              const std::scoped_lock lock(mutex_);
              frames_done_ += frames;
              progress(std::min(
                  1.0, static_cast<double>(frames_done_) / static_cast<double>(frames_to_do())));
          }) {
        for (Utterance& utterance : set.utterances()) {
            all_.push_back(&utterance);
            frames_ += utterance.frames;
        }
        sittings_ = sittings_of(all_, options.triphones ? kSittingFrames : 0);
        std::size_t adaptable = 0;
        for (const Sitting& sitting : sittings_) {
            adaptable += frames_in(sitting) >= 2 * kLeastFramesToAdapt ? frames_in(sitting) : 0;
        }
        trains_adaptively_ = options.triphones && 2 * adaptable > frames_;
    }

    Model run() {
        start_flat();
        variant_cost_ = options_.triphones ? kTriphoneVariantCost : kMonophoneVariantCost;
        realign(all_, std::min<std::size_t>(8, final_gaussians()), 3);
        if (options_.triphones) {
            tie_triphones();
        }
        for (std::size_t round = 0; round < final_rounds(); ++round) {
            realign(all_, final_gaussians(), 6);
        }
        if (std::ranges::none_of(all_, &Utterance::aligned)) {
            throw std::runtime_error("has no utterance whose audio fits its text");
        }
        if (trains_adaptively_) {
            adapted_ = train_adaptively();
            estimation_.align(all_, hmm_, adapted_, variant_cost_);
            estimation_.update_transitions(hmm_);
            estimation_.adapt_features(sittings_, hmm_, adapted_);
            estimation_.update_mixtures(hmm_, gaussians_, 4, adapted_);
        }
        Model model{.hmm = hmm_, .seed = options_.seed, .adapts = options_.triphones};
        add_language_models(model);
        for (const Recipe& recipe : recipes_) {
            model.members.push_back(train_member(recipe));
        }
        return model;
    }

private:
    std::size_t final_gaussians() const {
        return options_.gaussians.value_or(options_.triphones ? kTriphoneGaussians
                                                              : kMonophoneGaussians);
    }

    /// A small corpus gains from more, and has the time.
    std::size_t final_rounds() const { return std::clamp<std::size_t>(6000000 / frames_, 4, 6); }

    std::size_t frames_to_do() const {
        return (kFirstRounds.size() + 1) * std::min(frames_, kFirstFrames) +
               (2 + final_rounds() + (trains_adaptively_ ? 4 : 2) * recipes_.size()) * frames_;
    }

    /// With triphones, silence has no contexts to split by, and so gets more Gaussians instead.
    void set_gaussians(std::size_t count) {
        gaussians_.assign(hmm_.states(), count);
        for (std::uint8_t position = 0; options_.triphones && position < kPositions; ++position) {
            gaussians_[hmm_.state({kSilence, position})] = std::min(4 * count, kMostGaussians);
        }
    }

    void realign(std::span<Utterance* const> utterances, std::size_t gaussians, int iterations) {
        estimation_.align(utterances, hmm_, mixtures_, variant_cost_);
        if (utterances.size() ==
            all_.size()) {  // the flat start keeps its first guess at durations
            estimation_.update_transitions(hmm_);
        }
        set_gaussians(gaussians);
        estimation_.update_mixtures(hmm_, gaussians_, iterations, mixtures_);
    }

    void start_flat() {
        const std::vector<Utterance*> lessons = first_lessons(all_, frames_);
        hmm_ = monophones(lexicon_.phones());
        estimation_.align_evenly(lessons);
        set_gaussians(1);
        estimation_.update_mixtures(hmm_, gaussians_, 1, mixtures_);
        for (const std::size_t gaussians : kFirstRounds) {
            realign(lessons, std::min(gaussians, final_gaussians()), 2);
        }
    }

    void tie_triphones() {
        const auto usual =
            static_cast<std::size_t>(std::pow(static_cast<double>(frames_), 0.75) / 35);
        hmm_ =
            triphones(lexicon_.phones(), estimation_.moments(),
                      std::min(options_.states.value_or(usual), kMostStates), estimation_.floor());
        mixtures_.clear();
        projection_ = estimation_.project_features(hmm_);
        estimation_.update_transitions(hmm_);
        set_gaussians(std::min<std::size_t>(4, final_gaussians()));
        estimation_.update_mixtures(hmm_, gaussians_, 2, mixtures_);
    }

    /// Speaker-adaptive training (Anastasakos and others, 1996), which leaves the features adapted.
    /// The transforms come while the mixtures are too small to have a Gaussian for each speaker.
    std::vector<Mixture> train_adaptively() {
        std::vector<Mixture> mixtures;
        for (const std::size_t gaussians : {1, 3}) {
            set_gaussians(std::min(gaussians, final_gaussians()));
            estimation_.update_mixtures(hmm_, gaussians_, gaussians == 1 ? 1 : 2, mixtures);
            estimation_.adapt_features(sittings_, hmm_, mixtures);
        }
        estimation_.measure_features();
        set_gaussians(final_gaussians());
        estimation_.update_mixtures(hmm_, gaussians_, 5, mixtures);
        return mixtures;
    }

    void add_language_models(Model& model) const {
        NGramCounts phone_pairs(2);
        NGramCounts phone_triples(3);
        NGramCounts word_counts(2);
        for (const Utterance* utterance : all_) {
            std::vector<std::string> phones;
            for (const auto [place, enters] : set_.labels(*utterance)) {
                if (enters && place.position == 0 && place.phone != kGarbage) {
                    phones.push_back(hmm_.phones[place.phone]);
                }
            }
            phone_pairs.add(phones);
            phone_triples.add(phones);
            std::vector<std::string> words;
            for (const std::string_view word : text::split(utterance->words)) {
                const bool is_marker = word.starts_with('<') && word.ends_with('>');
                words.emplace_back(is_marker || lexicon_.find(word).empty()
                                       ? "<unk>"
                                       : text::without_punctuation(word));
            }
            std::erase(words, "");
            word_counts.add(words);
        }
        phone_pairs.allow(hmm_.phones[kSilence]);
        phone_triples.allow(hmm_.phones[kSilence]);
        model.phone_bigram = phone_pairs.to_arpa();
        model.phone_trigram = options_.triphones ? phone_triples.to_arpa() : "";
        model.word_bigram = word_counts.to_arpa();
    }

    std::optional<Mask> mask_for(const MaskChoice& choice) const {
        if (choice.kind == MaskKind::kNone || choice.kind == MaskKind::kRecorded) {
            return choice.recorded;
        }
        std::vector<float> noise(kMaskSeconds * kSampleRate);
        if (choice.kind == MaskKind::kWhite) {
            WhiteNoise(options_.seed).render(noise);
        } else {
            babble(set_.talkers({}), options_.seed)->render(noise);
        }
        return make_mask(noise, choice.snr_db);
    }

    /// The utterances one after another, in the noise of one place.
    std::vector<float> rehearsal(const Recipe& recipe, const Sitting& sitting) const {
        std::vector<float> audio;
        for (const Utterance* utterance : sitting) {
            const std::vector<float> own = set_.audio(*utterance);
            audio.insert(audio.end(), own.begin(), own.end());
        }
        corrupt(audio, recipe.condition,
                recipe.condition == Condition::kSounds ? set_.sounds()
                                                       : set_.talkers(sitting[0]->speaker),
                derive_seed(options_.seed, recipe.name + sitting[0]->id));
        return audio;
    }

    /// From the clean alignments, which noise would only blur.
    Member train_member(const Recipe& recipe) {
        std::vector<Treatment> treatments;
        for (const MaskChoice& choice : recipe.masks) {
            treatments.push_back({recipe.removes_wind, mask_for(choice)});
        }
        Member member{recipe.name, options_.multi_style ? Treatment() : treatments[0], projection_,
                      Mixtures(mixtures_)};
        const bool is_plain = recipe.condition == Condition::kAsRecorded && !recipe.removes_wind &&
                              treatments.size() == 1 && !treatments[0].mask;
        const bool chooses = options_.masks.empty();
        if (is_plain && trains_adaptively_) {
            member.adapted = Mixtures(adapted_);
        }
        if (is_plain && !chooses) {
            return member;
        }
        const std::size_t interval = frames_ / kConditionFrames + 1;
        std::vector<Matrix> untreated(all_.size());
        estimation_.for_each(sittings_, [&](const Sitting& sitting) {
            const std::vector<float> all_audio = rehearsal(recipe, sitting);
            std::span<const float> rest = all_audio;
            for (const Utterance* utterance : sitting) {
                const auto number = static_cast<std::size_t>(utterance - all_[0]);
                const std::span<const float> audio = rest.first(utterance->frames * kFrameHop);
                rest = rest.subspan(audio.size());
                const Matrix mel = mel_powers(audio);
                if (chooses) {
                    untreated[number] = thinned(cepstral_features(mel.view()), interval);
                }
                set_.set_features(
                    *utterance,
                    treated_features(
                        treatments[number % treatments.size()], options_.remove_wind, audio,
                        mel.view(), derive_seed(options_.seed, recipe.name + utterance->id), 1)[0]);
            }
        });
        estimation_.measure_features();
        if (chooses) {
            fit(member.condition, stacked(untreated).view(), kConditionGaussians,
                estimation_.floor(), 8);
        }
        if (!is_plain) {
            if (options_.triphones) {
                member.projection = estimation_.project_features(hmm_);
            }
            std::vector<Mixture> mixtures;
            estimation_.update_mixtures(hmm_, gaussians_, 5, mixtures);
            member.mixtures = Mixtures(std::move(mixtures));
            if (trains_adaptively_) {
                member.adapted = Mixtures(train_adaptively());
            }
        }
        return member;
    }

    static Matrix thinned(const Matrix& features, std::size_t interval) {
        Matrix kept((features.rows() + interval - 1) / interval, kFeatures);
        copy({features.values().data(), kept.rows(), kFeatures, interval * kFeatures}, kept.view());
        return kept;
    }

    static Matrix stacked(std::span<const Matrix> parts) {
        std::size_t rows = 0;
        std::ranges::for_each(parts, [&](const Matrix& part) { rows += part.rows(); });
        Matrix all(rows, kFeatures);
        for (const Matrix& part : parts) {
            copy(part.view(), all.view().row_range(rows -= part.rows(), part.rows()));
        }
        return all;
    }

    TrainingSet& set_;
    const Lexicon& lexicon_;
    const TrainingOptions& options_;
    std::vector<Recipe> recipes_;
    std::vector<Utterance*> all_;
    std::vector<Sitting> sittings_;
    bool trains_adaptively_ = false;
    std::size_t frames_ = 0;
    std::size_t frames_done_ = 0;
    std::mutex mutex_;
    Estimation estimation_;

    Hmm hmm_;
    float variant_cost_ = 0;
    Projection projection_;
    std::vector<Mixture> mixtures_;
    std::vector<Mixture> adapted_;
    std::vector<std::size_t> gaussians_;
};

}  // namespace

Model train(TrainingSet& set, const Lexicon& lexicon, std::string lexicon_text,
            const TrainingOptions& options, const std::function<void(double)>& progress) {
    set.sort();
    Model model = Trainer(set, lexicon, options, progress).run();
    model.lexicon = std::move(lexicon_text);
    return model;
}

}  // namespace leeward::asr
