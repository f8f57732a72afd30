#include "align/search.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace leeward::aligning {
namespace {

constexpr double kBeam = 110;
/// Above a path that waits in a gap, which has paid to leave the script.
constexpr double kGapBeam = 85;
/// Paths compete with those behind them, in their own stretch of this many words, and in the next.
constexpr Index kStretchWords = 16;
constexpr std::size_t kMostLeads = 8;
constexpr Index kLeadLifeFrames = 6000;
/// Where paths rejoin after a lead.
constexpr Index kWordsBack = 2;
constexpr Index kWordsOn = 5;
constexpr std::ptrdiff_t kSentencesOn = 4;
constexpr Index kRejoinFrames = 4;  ///< Between tries.
/// The most for a frame of a word of unknown sound. At 0 it would take in all that is unscripted.
constexpr float kGarbageCost = 0.1F;
constexpr std::size_t kLeastStepsToForget = 100000;

}  // namespace

Search::Search(const asr::Hmm& hmm, const Script& script, const ScriptGraph& graph)
    : hmm_(hmm), graph_(graph), gaps_(script), first_offered_(graph.arcs().size(), kNoIndex) {
    for (const float stay : hmm.stay) {
        stay_costs_.push_back(-std::log(stay));
        move_costs_.push_back(-std::log(1 - stay));
    }
    for (std::uint8_t position = 0; position < asr::kPositions; ++position) {
        for (std::size_t other = 0; other < hmm.phones.size(); ++other) {
            stay_costs_[hmm.state({asr::kGarbage, position, static_cast<asr::Phone>(other)})] = 0;
        }
    }
    for (Index word = 1; word < script.size(); ++word) {
        if (script[word].starts_sentence || (script[word - 1].is_aside && !script[word].is_aside)) {
            sentence_starts_.push_back(word);
        }
    }
}

void Search::offer(Token token) {
    Index& first = first_offered_[token.arc];
    for (Index i = first; i != kNoIndex; i = offered_[i].next) {
        Token& rival = offered_[i];
        if (rival.position == token.position && rival.state == token.state &&
            rival.middle == token.middle) {
            token.next = rival.next;
            rival = token.cost < rival.cost ? token : rival;
            return;
        }
    }
    token.next = std::exchange(first, static_cast<Index>(offered_.size()));
    offered_.push_back(token);
}

void Search::start_phone(Index arc, asr::Phone before, Gaps::Path path) {
    const ScriptGraph::Arc& way = graph_.arcs()[arc];
    offer({path.cost + way.cost, arc, path.step, hmm_.state({way.phone, 0, before}),
           hmm_.state({way.phone, 1, before}), 0, true});
}

void Search::extend(const Token& token) {
    Token same = token;
    same.cost += stay_costs_[token.state];
    offer(same);
    const double cost = token.cost + move_costs_[token.state];
    if (token.position == 0) {
        offer({cost, token.arc, token.step, token.middle, 0, 1, false});
        return;
    }
    const ScriptGraph::Arc& arc = graph_.arcs()[token.arc];
    for (Index next = graph_.first_arc(arc.to); next < graph_.first_arc(arc.to + 1); ++next) {
        const asr::State last =
            hmm_.state({arc.phone, asr::kLastPosition, graph_.arcs()[next].phone});
        if (token.position == 1) {
            offer({cost, token.arc, token.step, last, 0, asr::kLastPosition, false});
        } else if (last == token.state) {
            start_phone(next, arc.phone, {cost, token.step});
        }
    }
}

void Search::leave_script(const Token& token) {
    const ScriptGraph::Arc& arc = graph_.arcs()[token.arc];
    if (token.position == asr::kLastPosition && arc.to <= graph_.words() &&
        gaps_.would_keep(arc.to, token.cost)) {
        const double least = gaps_.least_cost(arc.to + kStretchWords);
        gaps_.leave(arc.to, {token.cost, add_step(token.step, kNoIndex, token.cost)});
        if (gaps_.least_cost(arc.to + kStretchWords) < least) {
            note_lead(arc.to);
        }
    }
}

void Search::note_lead(Index word) {
    std::erase_if(leads_, [&](const Lead& lead) {
        return (lead.word <= word + kStretchWords && word <= lead.word + kStretchWords) ||
               lead.frame + kLeadLifeFrames < frame_;
    });
    if (leads_.size() == kMostLeads) {
        leads_.erase(leads_.begin());
    }
    leads_.push_back({word, frame_});
}

Index Search::rearmost_word() const { return std::ranges::min(leads_, {}, &Lead::word).word; }

std::vector<Index> Search::words_to_rejoin(std::span<const Landmark> landmarks) const {
    std::vector<Index> words;
    const auto add = [&](Index first, Index end) {
        for (Index word = first; word < std::min(end, graph_.words() + 1); ++word) {
            words.push_back(word);
        }
    };
    for (const Lead& lead : leads_) {
        add(lead.word - std::min(lead.word, kWordsBack), lead.word + kWordsOn + 1);
        const auto next = std::ranges::upper_bound(sentence_starts_, lead.word);
        words.insert(words.end(), next,
                     next + std::min(kSentencesOn, sentence_starts_.end() - next));
    }
    for (const Landmark& landmark : landmarks) {
        if (landmark.first_frame < frame_ + kRejoinFrames && frame_ < landmark.end_frame) {
            add(landmark.first_word, landmark.end_word);
        }
    }
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    return words;
}

void Search::rejoin(Index word) {
    const Gaps::Path path = gaps_.way_back(word);
    for (Index arc = graph_.first_arc(word); arc < graph_.first_arc(word + 1); ++arc) {
        start_phone(arc, asr::kSilence, path);
    }
}

Index Search::add_step(Index before, Index arc, double cost) {
    steps_.push_back({before, frame_, arc, cost, allowance_});
    return static_cast<Index>(steps_.size() - 1);
}

void Search::score_and_prune(Heard& piece, std::size_t frame) {
    const Heard::Frame& heard = piece.frames[frame];
    asr::Scorer& scorer = piece.scorers[heard.scorer];
    scorer.seek(heard.row);
    const auto frame_cost = [&](const Token& token) {
        const float cost = scorer.cost(token.state) - heard.best_cost;
        // A word of unknown sound gains only where garbage fits clearly better than any phones.
        return graph_.arcs()[token.arc].phone == asr::kGarbage
                   ? std::min(cost + heard.allowance, kGarbageCost)
                   : cost - heard.allowance;
    };
    // The most that a token may cost in each stretch that has any, by its number.
    std::vector<std::pair<Index, double>> stretches;
    const auto stretch_of = [&](const Token& token) {
        const Index number = graph_.arcs()[token.arc].word / kStretchWords;
        auto found =
            std::ranges::lower_bound(stretches, number, {}, &std::pair<Index, double>::first);
        if (found == stretches.end() || found->first != number) {
            found = stretches.emplace(found, number,
                                      gaps_.least_cost((number + 2) * kStretchWords) + kGapBeam);
        }
        return found;
    };
    for (Token& token : offered_) {
        first_offered_[token.arc] = kNoIndex;
        token.cost += frame_cost(token);
        double& limit = stretch_of(token)->second;
        limit = std::min(limit, token.cost + kBeam);
    }
    for (std::size_t i = 0; i < stretches.size(); ++i) {
        auto& [number, limit] = stretches[i];
        const bool has_next = i + 1 < stretches.size() && stretches[i + 1].first == number + 1;
        limit = std::min(
            {limit, stretches[i > 0 ? i - 1 : i].second, stretches[has_next ? i + 1 : i].second});
    }
    alive_.clear();
    for (Token& token : offered_) {
        if (token.cost <= stretch_of(token)->second) {
            if (std::exchange(token.starts_phone, false)) {
                token.step = add_step(token.step, token.arc, token.cost - frame_cost(token));
            }
            alive_.push_back(token);
        }
    }
    offered_.clear();
    allowance_ += heard.allowance;
}

void Search::advance(Heard& piece, std::span<const Landmark> landmarks) {
    for (std::size_t frame = 0; frame < piece.frames.size(); ++frame, ++frame_) {
        for (const Token& token : alive_) {
            extend(token);
            leave_script(token);
        }
        if (frame % kRejoinFrames == 0) {
            std::ranges::for_each(words_to_rejoin(landmarks), [this](Index word) { rejoin(word); });
        }
        score_and_prune(piece, frame);
        if (steps_.size() > 2 * steps_kept_ + kLeastStepsToForget) {
            forget_dead_paths();
        }
    }
}

void Search::forget_dead_paths() {
    std::vector<Index> numbers(steps_.size(), kNoIndex);
    const auto for_each_path = [&](auto visit) {
        std::ranges::for_each(alive_, visit, &Token::step);
        std::ranges::for_each(gaps_.paths(), visit, &Gaps::Path::step);
    };
    for_each_path([&](Index step) {
        for (; step != kNoIndex && numbers[step] == kNoIndex; step = steps_[step].before) {
            numbers[step] = 0;
        }
    });
    const auto renumber = [&](Index& step) { step = step == kNoIndex ? step : numbers[step]; };
    steps_kept_ = 0;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
        if (numbers[i] != kNoIndex) {
            renumber(steps_[i].before);
            numbers[i] = static_cast<Index>(steps_kept_);
            steps_[steps_kept_++] = steps_[i];
        }
    }
    steps_.resize(steps_kept_);
    for_each_path(renumber);
}

std::vector<Stay> Search::finish() {
    std::ranges::for_each(alive_, [this](const Token& token) { leave_script(token); });
    const Gaps::Path best = gaps_.way_back(graph_.words());
    std::vector<Stay> stays;
    Step after{.frame = frame_, .cost = best.cost, .allowance = allowance_};
    for (Index index = best.step; index != kNoIndex; index = after.before) {
        const Step& step = steps_[index];
        stays.push_back({step.frame, after.frame, step.arc,
                         static_cast<float>(step.cost - after.cost),
                         static_cast<float>(after.allowance - step.allowance)});
        after = step;
    }
    stays.push_back({0, after.frame, kNoIndex, 0, 0});
    std::ranges::reverse(stays);
    return stays;
}

}  // namespace leeward::aligning
