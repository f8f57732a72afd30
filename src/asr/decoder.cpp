#include "asr/decoder.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "dsp/kernels.h"

namespace leeward::asr {
namespace {

/// Past this, the graph is unfolded afresh for the next utterance.
constexpr std::size_t kMostKeptVertices = 500000;
/// Frames overlap and their deltas more so, which makes likelihoods several times too sure.
constexpr float kPosteriorScale = 0.25F;

}  // namespace

void Decoder::offer(Token token) {
    SearchGraph::Vertex& vertex = graph_[token.vertex];
    std::vector<Token>& tokens = vertex.position == SearchGraph::kJunction ? junctions_ : offered_;
    if (vertex.token == SearchGraph::kNone) {
        vertex.token = static_cast<Index>(tokens.size());
        tokens.push_back(token);
    } else if (token.cost < tokens[vertex.token].cost) {
        tokens[vertex.token] = token;
    }
}

void Decoder::follow_arcs(const Token& token, float limit) {
    for (const SearchGraph::Arc& arc : graph_.arcs(token.vertex)) {
        if (token.cost + arc.cost > limit) {
            break;
        }
        offer({arc.to, token.cost + arc.cost, token.step, true});
    }
}

/// Moves the offers that survive into `alive_`, and returns the best cost.
float Decoder::score_and_prune(Scorer& scorer, Index frame, Beam beam) {
    scorer.seek(frame);
    float best = kNever;
    for (Token& token : offered_) {
        SearchGraph::Vertex& vertex = graph_[token.vertex];
        vertex.token = SearchGraph::kNone;
        token.cost += scorer.cost(vertex.state);
        best = std::min(best, token.cost);
    }
    float limit = best + beam.width;
    if (offered_.size() > beam.most_paths) {
        costs_.resize(offered_.size());
        std::ranges::transform(offered_, costs_.begin(), &Token::cost);
        const auto nth = costs_.begin() + static_cast<std::ptrdiff_t>(beam.most_paths);
        std::ranges::nth_element(costs_, nth);
        limit = std::min(limit, *nth);
    }
    const std::span<float> phone_costs = phone_costs_[frame];
    std::ranges::fill(phone_costs, beam.width);
    alive_.clear();
    for (Token token : offered_) {
        if (token.cost <= limit) {
            token.cost -= best;
            if (token.arrived) {
                steps_.push_back({token.step, token.vertex, frame});
                token.step = static_cast<Index>(steps_.size() - 1);
            }
            float& phone_cost = phone_costs[graph_[token.vertex].phone];
            phone_cost = std::min(phone_cost, token.cost);
            alive_.push_back(token);
        }
    }
    offered_.clear();
    if (alive_.empty()) {  // every cost is NaN
        throw std::runtime_error("the model's numbers overflow on this audio");
    }
    return best;
}

BestPath Decoder::decode(Scorer& scorer, Beam beam) {
    if (scorer.frames() == 0) {
        return {};
    }
    if (graph_.size() > kMostKeptVertices) {
        graph_.clear();
    }
    steps_.clear();
    phone_costs_ = Matrix(scorer.frames(), graph_.hmm().phones.size());
    for (const SearchGraph::Arc& arc : graph_.entries()) {
        offer({arc.to, arc.cost, SearchGraph::kNone, true});
    }
    double offset = score_and_prune(scorer, 0, beam);
    for (Index frame = 1; frame < scorer.frames(); ++frame) {
        for (const Token& token : alive_) {
            offer({token.vertex, token.cost + graph_.stay_cost(graph_[token.vertex].state),
                   token.step, false});
            follow_arcs(token, beam.width);
        }
        for (const Token& token : junctions_) {
            graph_[token.vertex].token = SearchGraph::kNone;
            follow_arcs(token, beam.width);
        }
        junctions_.clear();
        offset += score_and_prune(scorer, frame, beam);
    }
    return trace_back(offset);
}

BestPath Decoder::trace_back(double offset) {
    const auto ended = [&](const Token& token) {
        return token.cost + graph_.end_cost(token.vertex);
    };
    Token last = std::ranges::min(alive_, {}, ended);
    BestPath path{.cost = offset + ended(last), .complete = ended(last) != kNever};
    if (!path.complete) {
        last = std::ranges::min(alive_, {}, &Token::cost);
    }
    Matrix shares = transpose(phone_costs_.view());
    std::ranges::for_each(shares.values(), [](float& cost) { cost *= -kPosteriorScale; });
    costs_.resize(shares.columns());
    kernels::softmax(shares.view(), costs_);

    std::size_t end = shares.columns();
    for (Index index = last.step; index != SearchGraph::kNone; index = steps_[index].before) {
        const Step& step = steps_[index];
        const SearchGraph::Vertex& vertex = graph_[step.vertex];
        const std::span<const float> own =
            shares[vertex.phone].subspan(step.frame, end - step.frame);
        path.visits.push_back(
            {step.frame,
             own.size(),
             {vertex.phone, vertex.position, kSilence},
             graph_.label(step.vertex),
             std::reduce(own.begin(), own.end()) / static_cast<float>(own.size())});
        end = step.frame;
    }
    std::ranges::reverse(path.visits);
    for (std::size_t i = 0; i < path.visits.size(); ++i) {
        Place& place = path.visits[i].place;
        const std::size_t neighbour =
            place.position == kLastPosition ? i + 1 : i - place.position - 1;
        if (neighbour < path.visits.size()) {
            place.neighbour = path.visits[neighbour].place.phone;
        }
    }
    return path;
}

std::optional<BestPath> force_align(const Hmm& hmm, const Sentence& sentence, Scorer& scorer) {
    Decoder decoder(hmm, sentence);
    for (const float width : {120.0F, 500.0F, 4000.0F}) {
        if (BestPath path = decoder.decode(scorer, {width, 2000}); path.complete) {
            return path;
        }
    }
    return std::nullopt;
}

}  // namespace leeward::asr
