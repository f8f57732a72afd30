#include "asr/estimation.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <numeric>
#include <stdexcept>

#include "asr/adaptation.h"
#include "asr/decoder.h"
#include "transcript/text.h"

namespace leeward::asr {
namespace {

constexpr double kVarianceFloorShare = 0.02;
constexpr std::size_t kLeastFrames = 100;
constexpr std::size_t kFramesForTheFloor = 200000;
constexpr std::size_t kFramesForAProjection = 600000;
/// A state with more is thinned evenly.
constexpr std::size_t kMostFramesPerGaussian = 1000;
/// The frames of as many states as fit in this are gathered in one pass.
constexpr std::size_t kMostGatheredFrames = 1000000;
/// One frame of speech in this many teaches the garbage phone.
constexpr std::size_t kGarbageInterval = 101;

std::vector<Phone> first_pronunciations(std::span<const std::string_view> words,
                                        const Lexicon& lexicon) {
    std::vector<Phone> phones;
    for (const std::string_view word : words) {
        if (const auto ways = lexicon.find(word); ways.empty()) {
            phones.insert(phones.end(), word.size() * 3 / 4 + 1, kGarbage);
        } else {
            phones.insert(phones.end(), ways[0].begin(), ways[0].end());
        }
    }
    return phones;
}

/// By C0 over 0.15 s, so that the closure of a stop is no pause.
std::vector<bool> find_speech(const Matrix& features) {
    constexpr std::size_t kReach = 7;
    std::vector<float> loudest(features.rows());
    std::vector<float> sorted(features.rows());
    for (std::size_t t = 0; t < features.rows(); ++t) {
        loudest[t] = sorted[t] = features[t][0];
        for (std::size_t near = t - std::min(t, kReach);
             near < std::min(t + kReach + 1, features.rows()); ++near) {
            loudest[t] = std::max(loudest[t], features[near][0]);
        }
    }
    std::ranges::sort(sorted);
    const float threshold =
        std::lerp(sorted[sorted.size() / 20], sorted[sorted.size() * 19 / 20], 0.4F);
    std::vector<bool> speech;
    std::ranges::transform(loudest, std::back_inserter(speech),
                           [=](float c0) { return c0 >= threshold; });
    return speech;
}

}  // namespace

Estimation::Estimation(TrainingSet& set, const Lexicon& lexicon,
                       std::function<void(std::size_t)> tick)
    : set_(set), lexicon_(lexicon), tick_(std::move(tick)) {
    measure_features();
}

void Estimation::measure_features() {
    Moments all;
    for (const Utterance& utterance : set_.utterances()) {
        const Matrix features =
            all.count() < kFramesForTheFloor ? set_.features(utterance) : Matrix();
        for (std::size_t t = 0; t < features.rows(); ++t) {
            all.add(features[t]);
        }
    }
    if (all.count() < kLeastFrames || all.variance(0) < 1e-3) {
        throw std::runtime_error("has too little speech with text to train on");
    }
    for (std::size_t i = 0; i < kFeatures; ++i) {
        floor_[i] = kVarianceFloorShare * all.variance(i) + 1e-6;
    }
    unseen_ = make_mixture({&all, 1}, floor_);
}

void Estimation::for_each(std::span<Utterance* const> utterances,
                          const std::function<void(Utterance&)>& work) const {
    tbb::parallel_for(std::size_t{0}, utterances.size(), [&](std::size_t i) {
        tbb::this_task_arena::isolate([&] { work(*utterances[i]); });
        tick_(utterances[i]->frames);
    });
}

void Estimation::for_each(std::span<const Sitting> sittings,
                          const std::function<void(const Sitting&)>& work) const {
    tbb::parallel_for(std::size_t{0}, sittings.size(), [&](std::size_t i) {
        tbb::this_task_arena::isolate([&] { work(sittings[i]); });
        std::ranges::for_each(sittings[i], tick_, &Utterance::frames);
    });
}

void Estimation::align_evenly(std::span<Utterance* const> utterances) {
    for_each(utterances, [&](Utterance& utterance) {
        const std::vector<Phone> phones =
            first_pronunciations(text::split(utterance.words), lexicon_);
        if (utterance.frames <= phones.size() * kPositions) {
            return;
        }
        const std::vector<bool> speech = find_speech(set_.features(utterance));
        const auto spoken =
            static_cast<std::size_t>(std::count(speech.begin(), speech.end(), true));
        std::vector<FrameLabel> labels(utterance.frames);
        for (std::size_t t = 0, done = 0; t < labels.size(); ++t) {
            const bool is_speech = speech[t] && !phones.empty();
            const std::size_t step = is_speech ? done++ * phones.size() * kPositions / spoken : t;
            labels[t].place = {is_speech ? phones[step / kPositions] : kSilence,
                               static_cast<std::uint8_t>(step % kPositions)};
        }
        set_.set_labels(utterance, labels);
    });
}

void Estimation::align(std::span<Utterance* const> utterances, const Hmm& hmm,
                       const std::vector<Mixture>& mixtures, float variant_cost) {
    for_each(utterances, [&](Utterance& utterance) {
        std::vector<Evidence> evidence(1, {&mixtures});
        evidence[0].features = set_.features(utterance);
        Scorer scorer(std::move(evidence));
        std::vector<FrameLabel> labels;
        if (const auto path = force_align(
                hmm, Sentence(text::split(utterance.words), lexicon_, variant_cost), scorer)) {
            for (const Visit& visit : path->visits) {
                labels.insert(labels.end(), visit.frames, {visit.place});
                labels[visit.first_frame].enters = true;
            }
        }
        set_.set_labels(utterance, labels);
    });
}

std::vector<Moments> Estimation::moments() const {
    const std::size_t phones = lexicon_.phones().size();
    std::vector<Moments> moments(Place::count(phones));
    for (const Utterance& utterance : set_.utterances()) {
        const std::vector<FrameLabel> labels = set_.labels(utterance);
        const Matrix features = set_.features(utterance);
        for (std::size_t t = 0; t < labels.size(); ++t) {
            moments[labels[t].place.index(phones)].add(features[t]);
        }
        tick_(0);
    }
    return moments;
}

Projection Estimation::project_features(const Hmm& hmm) {
    std::vector<Utterance*> all;
    std::size_t frames = 0;
    for (Utterance& utterance : set_.utterances()) {
        all.push_back(&utterance);
        frames += utterance.frames;
    }
    const auto sample = [&](const auto& visit) {
        for (std::size_t i = 0; i < all.size(); i += frames / kFramesForAProjection + 1) {
            std::vector<State> states;
            for (const FrameLabel label : set_.labels(*all[i])) {
                states.push_back(label.place.phone < kFirstSpeechPhone ? hmm.states()
                                                                       : hmm.state(label.place));
            }
            visit(set_.features(*all[i]), states);
            tick_(0);
        }
    };
    Projection projection = learn_projection(sample, hmm.states());
    for_each(all, [&](const Utterance& utterance) {
        set_.set_features(utterance, project(projection, set_.features(utterance)));
    });
    measure_features();
    return projection;
}

void Estimation::adapt_features(std::span<const Sitting> sittings, const Hmm& hmm,
                                const std::vector<Mixture>& mixtures) {
    for_each(sittings, [&](const Sitting& sitting) {
        std::vector<Matrix> features(sitting.size());
        Adaptation adaptation;
        for (std::size_t i = 0; i < sitting.size(); ++i) {
            features[i] = set_.features(*sitting[i]);
            const std::vector<FrameLabel> labels = set_.labels(*sitting[i]);
            std::vector<Place> places(labels.size());
            std::ranges::transform(labels, places.begin(), &FrameLabel::place);
            if (sitting[i]->aligned) {
                adaptation.add(hmm, features[i], places);
            }
        }
        if (adaptation.frames() >= kLeastFramesToAdapt) {
            const Transform transform = adaptation.learn(mixtures, 1);
            for (std::size_t i = 0; i < sitting.size(); ++i) {
                set_.set_features(*sitting[i], transformed(transform, features[i]));
            }
        }
    });
}

void Estimation::update_transitions(Hmm& hmm) const {
    // Each starts from a few made-up visits, so that none is certain or impossible.
    std::vector<double> frames(hmm.states(), 6);
    std::vector<double> visits(hmm.states(), 2);
    for (const Utterance& utterance : set_.utterances()) {
        for (const FrameLabel label : set_.labels(utterance)) {
            ++frames[hmm.state(label.place)];
            visits[hmm.state(label.place)] += label.enters ? 1 : 0;
        }
    }
    for (std::size_t state = 0; state < hmm.states(); ++state) {
        hmm.stay[state] =
            static_cast<float>(std::clamp(1 - visits[state] / frames[state], 0.02, 0.98));
    }
}

template <class Visit>
void Estimation::for_each_assignment(const Hmm& hmm, Visit visit) const {
    std::size_t spoken = 0;
    std::vector<State> states;
    for (const Utterance& utterance : set_.utterances()) {
        if (utterance.aligned) {
            states.clear();
            for (const FrameLabel label : set_.labels(utterance)) {
                const bool lent = label.place.phone != kSilence && ++spoken % kGarbageInterval == 0;
                states.push_back(hmm.state(lent ? Place{kGarbage} : label.place));
            }
            visit(utterance, states);
            tick_(0);
        }
    }
}

void Estimation::update_mixtures(const Hmm& hmm, std::span<const std::size_t> gaussians,
                                 int iterations, std::vector<Mixture>& mixtures) const {
    struct Share {
        std::size_t frames = 0;
        std::size_t kept = 0;
        std::size_t first_row = 0;
        std::size_t seen = 0;
    };
    std::vector<Share> shares(hmm.states());
    for_each_assignment(hmm, [&](const Utterance& /*utterance*/, std::span<const State> states) {
        std::ranges::for_each(states, [&](State state) { ++shares[state].frames; });
    });
    mixtures.resize(hmm.states(), unseen_);
    for (std::size_t first = 0, end = 0; first < shares.size(); first = end) {
        std::size_t rows = 0;
        for (; end < shares.size() && rows < kMostGatheredFrames; ++end) {
            shares[end].first_row = rows;
            rows += shares[end].kept =
                std::min(shares[end].frames, gaussians[end] * kMostFramesPerGaussian);
        }
        Matrix gathered(rows, kFeatures);
        for_each_assignment(hmm, [&](const Utterance& utterance, std::span<const State> states) {
            const Matrix features = set_.features(utterance);
            for (std::size_t t = 0; t < states.size(); ++t) {
                if (states[t] >= first && states[t] < end) {
                    Share& share = shares[states[t]];
                    const std::size_t row =
                        share.first_row + share.seen++ * share.kept / share.frames;
                    std::ranges::copy(features[t], gathered[row].begin());
                }
            }
        });
        tbb::parallel_for(first, end, [&](std::size_t state) {
            if (const Share& share = shares[state]; share.kept >= kPositions) {
                fit(mixtures[state], gathered.view().row_range(share.first_row, share.kept),
                    gaussians[state], floor_, iterations);
                tick_(0);
            }
        });
    }
}

}  // namespace leeward::asr
