#include <gtest/gtest.h>

#include "asr/decoder.h"
#include "asr/ensemble.h"
#include "jobs/cleaners.h"
#include "tests/every_target.h"

namespace leeward::asr {
namespace {

constexpr std::string_view kArpa = R"(Prose may come first, and mention \data\ too.
\data\
ngram 1=5
ngram 2=3
ngram 3=2

\1-grams:
-99 <s> -0.3
-0.7 </s>
-0.5 ab -0.2
-0.6 a -0.1
-0.9 ba
\2-grams:
-0.2 <s> a -0.4
-0.3 a ab -0.15
-0.25 ab </s>
\3-grams:
-0.1 <s> a ab
-0.05 ba a a
\end\
)";

double log10_chance(const NGram& model, const std::vector<NGram::WordNumber>& words) {
    NGram::History history = model.start();
    double cost = 0;
    for (const NGram::WordNumber word : words) {
        const NGram::Step step = model.step(history, word);
        cost += step.cost;
        history = step.next;
    }
    return -(cost + model.end_cost(history)) / std::numbers::ln10;
}

TEST(NGram, BacksOffAsArpaDefines) {
    const NGram model(kArpa);  // ab is 2, a is 3 and ba is 4
    EXPECT_NEAR(log10_chance(model, {3, 2}), -0.2 - 0.1 - (0.15 + 0.25), 1e-5);
    EXPECT_NEAR(log10_chance(model, {3, 4}), -0.2 - (0.4 + 0.1 + 0.9) - 0.7, 1e-5);
    // The start of this trigram is not listed.
    EXPECT_NEAR(log10_chance(model, {4, 3, 3}), -(0.3 + 0.9) - 0.6 - 0.05 - (0.1 + 0.7), 1e-5);
    EXPECT_THROW(NGram(kArpa.substr(0, kArpa.size() - 21)), std::runtime_error);
}

TEST(NGram, AnEstimatedTrigramSumsToOne) {
    NGramCounts counts(3);
    counts.add(std::vector<std::string>{"a", "b", "a", "a", "c"});
    counts.add(std::vector<std::string>{"b"});
    counts.allow("unseen");
    const NGram model(counts.to_arpa());
    const auto size = static_cast<NGram::WordNumber>(model.words().size());
    for (NGram::WordNumber pair = 0; pair < size * size; ++pair) {
        const NGram::History history =
            model.step(model.step(NGram::kNoHistory, pair / size).next, pair % size).next;
        double total = 0;
        for (NGram::WordNumber word = 0; word < size; ++word) {
            total += std::exp(-model.step(history, word).cost);
        }
        EXPECT_NEAR(total, 1, 1e-3);
    }
    // By Witten and Bell, P(b) = 3/13, P(b | a) = (1 + 3 P(b)) / 6 and P(b | <s> a) = (1 + P(b |
    // a)) / 2.
    const auto number = [&](const char* word) {
        return static_cast<NGram::WordNumber>(std::ranges::find(model.words(), word) -
                                              model.words().begin());
    };
    EXPECT_NEAR(
        std::exp(-model.step(model.step(model.start(), number("a")).next, number("b")).cost),
        (1 + (1 + 9.0 / 13) / 6) / 2, 1e-3);
}

TEST(Lexicon, ReadsTheUsualDialects) {
    const Lexicon lexicon(
        ";;; a comment\nREAD  r E d\nread(2)\tr i d # verb\nŒuf 0.5 9 f\n<sil> SIL\n(paren p e\n");
    EXPECT_EQ(lexicon.phones(),
              (std::vector<std::string>{"sil", "spn", "r", "E", "d", "i", "9", "f", "p", "e"}));
    EXPECT_EQ(lexicon.find("Read,").size(), 2);
    EXPECT_EQ(lexicon.find("read")[1], (Pronunciation{2, 5, 4}));
    EXPECT_EQ(lexicon.find("œuf")[0], (Pronunciation{6, 7}));
    EXPECT_EQ(lexicon.find("<sil>")[0], Pronunciation{kSilence});
    EXPECT_TRUE(lexicon.find("paren").empty());
    const std::vector<std::string> needed{"Word"};
    EXPECT_THROW(Lexicon("word q", lexicon.phones(), needed), std::runtime_error);
    const Lexicon part("word r\nother d\nforeign q", lexicon.phones(), needed);
    EXPECT_EQ(part.find("word")[0], Pronunciation{2});
    EXPECT_TRUE(part.find("other").empty());
}

TEST(Ensemble, IgnoresTheInstructionSet) {
    const Model model = parse_model(test::fixture("version-1.model"));
    const Matrix audio = test::with_wind(test::voice(kSampleRate, 0.5), kSampleRate);
    const auto costs = [&] {
        Scorer scorer =
            std::move(Ensemble(model, {.remove_wind = jobs::remove_wind}).hear(audio[0])[0]);
        Matrix all(scorer.frames(), model.hmm.states());
        for (std::size_t frame = 0; frame < all.rows(); ++frame) {
            scorer.seek(frame);
            for (std::size_t state = 0; state < all.columns(); ++state) {
                all[frame][state] = scorer.cost(static_cast<State>(state));
            }
        }
        return all;
    };
    test::expect_every_target_agrees(costs, 40);  // it cleans with the 8-bit network
}

/// Random triphones, tied at random, and random audio.
struct World {
    static constexpr std::size_t kFrames = 18;
    static constexpr std::size_t kStates = 20;

    explicit World(std::uint64_t seed) : features(test::gaussian(kFrames, kFeatures, seed)) {
        Random random(seed);
        hmm.tying.resize(Place::count(hmm.phones.size()));
        std::ranges::generate(hmm.tying, [&] { return random.below(kStates); });
        for (std::size_t state = 0; state < kStates; ++state) {
            hmm.stay.push_back(random.uniform(0.2F, 0.8F));
            mixtures.push_back(test::gaussian(2, kTerms, 100 * seed + state));
        }
        Scorer all = scorer();
        for (std::size_t t = 0; t < kFrames; ++t) {
            all.seek(t);
            for (State state = 0; state < kStates; ++state) {
                costs[t][state] = all.cost(state);
            }
        }
    }

    Scorer scorer() const { return Scorer({{&mixtures, features}}); }

    /// Plain Viterbi through one chain of phones.
    double cost_of(const std::vector<Phone>& phones) const {
        std::vector<double> ended(kFrames + 1, 1e30);  // by the frames used
        ended[0] = 0;
        for (std::size_t i = 0; i < phones.size() * kPositions; ++i) {
            const auto position = static_cast<std::uint8_t>(i % kPositions);
            const std::size_t neighbour = position == 2 ? i / 3 + 1 : i / 3 - 1;
            const State state =
                hmm.state({phones[i / 3], position,
                           neighbour < phones.size() ? phones[neighbour] : kSilence});
            std::vector<double> next(kFrames + 1, 1e30);
            double within = 1e30;
            for (std::size_t t = 0; t < kFrames; ++t) {
                within = std::min(ended[t], within - std::log(hmm.stay[state])) + costs[t][state];
                next[t + 1] = within - std::log(1 - hmm.stay[state]);
            }
            ended = next;
        }
        return ended.back();
    }

    /// Of every path through the grammar, one at a time.
    double least_cost(const Grammar& grammar, Grammar::Node node,
                      std::vector<Phone>& phones) const {
        double least = grammar.end_cost(node) + cost_of(phones);
        std::vector<Grammar::Arc> arcs;
        if (phones.size() < kFrames / kPositions) {
            grammar.add_arcs(node, arcs);
        }
        for (const Grammar::Arc& arc : arcs) {
            phones.push_back(arc.phone);
            least = std::min(least, arc.cost + least_cost(grammar, arc.to, phones));
            phones.pop_back();
        }
        return least;
    }

    Lexicon lexicon{"ab A B\na A\na(2) B B\nba B A\n"};
    Hmm hmm{lexicon.phones()};
    std::vector<Mixture> mixtures;
    Matrix features;
    Matrix costs{kFrames, kStates};
};

TEST(Decoder, FindsWhatAnExhaustiveSearchFinds) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        const World world(seed);
        const auto pronounce = [&](const std::string& word) {
            return std::vector(world.lexicon.find(word).begin(), world.lexicon.find(word).end());
        };
        const WordLoop loop(NGram(kArpa), pronounce, {.scale = 2, .penalty = 1});
        const Sentence sentence(std::vector<std::string_view>{"a", "unknown", "ab"}, world.lexicon,
                                1);
        for (const Grammar* grammar : std::array<const Grammar*, 2>{&loop, &sentence}) {
            Scorer scorer = world.scorer();
            const BestPath path = Decoder(world.hmm, *grammar).decode(scorer, {1e4, 100000});
            std::vector<Phone> none;
            ASSERT_TRUE(path.complete);
            EXPECT_NEAR(path.cost, world.least_cost(*grammar, grammar->start(), none), 0.01);
            EXPECT_EQ(path.visits.back().first_frame + path.visits.back().frames, World::kFrames);
        }
    }
}

TEST(WordLoop, ChargesEachWordItsOwnCostDespiteLookingAhead) {
    const auto pronounce = [](const std::string& word) {
        return std::vector(1, word == "a" ? Pronunciation{2, 3, 3} : Pronunciation{2, 3});
    };
    const WordLoop loop(NGram(kArpa), pronounce, {.scale = 2, .penalty = 1});
    Grammar::Node node = loop.start();
    double cost = 0;
    for (const std::int32_t label : {Grammar::kWithinWord, Grammar::kWithinWord, 3}) {
        std::vector<Grammar::Arc> arcs;
        loop.add_arcs(node, arcs);
        const Grammar::Arc arc = *std::ranges::find(arcs, label, &Grammar::Arc::label);
        cost += arc.cost;
        node = arc.to;
    }
    EXPECT_NEAR(cost + loop.end_cost(node),
                1 - 2 * std::numbers::ln10 * log10_chance(loop.model(), {3}), 1e-4);
}

TEST(Decoder, RefusesATextThatCannotFit) {
    const World world(0);
    Scorer scorer = world.scorer();
    EXPECT_FALSE(force_align(
        world.hmm, Sentence(std::vector<std::string_view>(4, "ab"), world.lexicon), scorer));
}

}  // namespace
}  // namespace leeward::asr
