#include "asr/tying.h"

#include <algorithm>
#include <bitset>
#include <queue>
#include <tuple>
#include <utility>

namespace leeward::asr {
namespace {

using PhoneSet = std::bitset<kMostPhones>;

constexpr float kFirstStay = 0.65F;
constexpr double kLeastLeafFrames = 100;

/// Some neighbours of one state of one phone.
struct Leaf {
    Place place;
    PhoneSet neighbours;
    PhoneSet best_part{};
    double gain = 0;

    bool operator<(const Leaf& other) const { return gain < other.gain; }
};

struct Statistics {
    std::span<const Moments> moments;
    std::size_t phones;
    const VarianceFloor& floor;

    Moments pooled(Place place, const PhoneSet& neighbours) const {
        Moments sum;
        for (place.neighbour = 0; place.neighbour < phones; ++place.neighbour) {
            if (neighbours[place.neighbour]) {
                sum += moments[place.index(phones)];
            }
        }
        return sum;
    }

    double gain_of_parting(const Moments& a, const Moments& b) const {
        Moments both = a;
        both += b;
        return a.log_likelihood(floor) + b.log_likelihood(floor) - both.log_likelihood(floor);
    }

    /// Every cluster that forms as the phones are merged, by how they sound at one position.
    void add_questions(std::uint8_t position, std::vector<PhoneSet>& questions) const {
        std::vector<std::pair<PhoneSet, Moments>> clusters;
        for (Phone phone = 0; phone < phones; ++phone) {
            Moments sound = pooled({phone, position}, PhoneSet().set());
            // Each phone weighs the same, or the rare ones would merge first with any other.
            std::ranges::for_each(sound.sums,
                                  [count = sound.count() + 1](double& sum) { sum /= count; });
            questions.push_back(clusters.emplace_back(PhoneSet().set(phone), sound).first);
        }
        while (clusters.size() > 2) {
            std::tuple<double, std::size_t, std::size_t> closest{1e300, 0, 1};
            for (std::size_t a = 0; a < clusters.size(); ++a) {
                for (std::size_t b = a + 1; b < clusters.size(); ++b) {
                    closest = std::min(
                        closest, {gain_of_parting(clusters[a].second, clusters[b].second), a, b});
                }
            }
            const auto [loss, a, b] = closest;
            questions.push_back(clusters[a].first |= clusters[b].first);
            clusters[a].second += clusters[b].second;
            clusters.erase(clusters.begin() + static_cast<std::ptrdiff_t>(b));
        }
    }

    Leaf with_best_question(Leaf leaf, std::span<const PhoneSet> questions) const {
        for (const PhoneSet& question : questions) {
            const PhoneSet part = leaf.neighbours & question;
            if (part.none() || part == leaf.neighbours) {
                continue;
            }
            const Moments yes = pooled(leaf.place, part);
            const Moments no = pooled(leaf.place, leaf.neighbours & ~part);
            if (std::min(yes.count(), no.count()) >= kLeastLeafFrames) {
                if (const double gain = gain_of_parting(yes, no); gain > leaf.gain) {
                    leaf.gain = gain;
                    leaf.best_part = part;
                }
            }
        }
        return leaf;
    }
};

}  // namespace

Hmm monophones(std::vector<std::string> phones) {
    Hmm hmm{.phones = std::move(phones)};
    for (std::size_t phone = 0; phone < hmm.phones.size(); ++phone) {
        for (std::size_t position = 0; position < kPositions; ++position) {
            if (phone != kGarbage || position == 0) {
                hmm.stay.push_back(kFirstStay);
            }
            hmm.tying.insert(hmm.tying.end(), hmm.phones.size(),
                             static_cast<State>(hmm.states() - 1));
        }
    }
    return hmm;
}

Hmm triphones(std::vector<std::string> phones, std::span<const Moments> moments, std::size_t states,
              const VarianceFloor& floor) {
    Hmm hmm = monophones(std::move(phones));
    const Statistics statistics{moments, hmm.phones.size(), floor};
    std::vector<PhoneSet> questions;
    for (std::uint8_t position = 0; position < kPositions; ++position) {
        statistics.add_questions(position, questions);
    }
    std::priority_queue<Leaf> leaves;
    for (Phone phone = kFirstSpeechPhone; phone < statistics.phones; ++phone) {
        for (std::uint8_t position = 0; position < kPositions; ++position) {
            leaves.push(
                statistics.with_best_question({{phone, position}, PhoneSet().set()}, questions));
        }
    }
    while (hmm.states() < states && !leaves.empty() && leaves.top().gain > 0) {
        const Leaf leaf = leaves.top();
        leaves.pop();
        for (Place place = leaf.place; place.neighbour < statistics.phones; ++place.neighbour) {
            if (leaf.best_part[place.neighbour]) {
                hmm.tying[place.index(statistics.phones)] = static_cast<State>(hmm.states());
            }
        }
        hmm.stay.push_back(kFirstStay);
        for (const PhoneSet& part : {leaf.best_part, leaf.neighbours & ~leaf.best_part}) {
            leaves.push(statistics.with_best_question({leaf.place, part}, questions));
        }
    }
    return hmm;
}

}  // namespace leeward::asr
