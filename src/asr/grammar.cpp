#include "asr/grammar.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace leeward::asr {
namespace {

constexpr float kPauseCost = 3;
constexpr float kGarbageCost = 5;

}  // namespace

Sentence::Sentence(std::span<const std::string_view> words, const Lexicon& lexicon,
                   float variant_cost)
    : words_(words.size()), arcs_(words.size() + 1) {
    for (std::size_t i = 0; i <= words.size(); ++i) {
        arcs_[i].push_back({i, kSilence, kPauseCost, kPause});
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
        const auto label = static_cast<std::int32_t>(i);
        const std::span<const Pronunciation> ways = lexicon.find(words[i]);
        for (const Pronunciation& phones : ways) {
            Node from = i;
            float cost = &phones == ways.data() ? 0 : variant_cost;
            for (const Phone phone : std::span(phones).first(phones.size() - 1)) {
                arcs_[from].push_back({arcs_.size(), phone, std::exchange(cost, 0), kWithinWord});
                from = arcs_.size();
                arcs_.emplace_back();
            }
            arcs_[from].push_back({i + 1, phones.back(), cost, label});
        }
        if (ways.empty()) {
            const Arc more{arcs_.size(), kGarbage, kGarbageCost, kWithinWord};
            const Arc last{i + 1, kGarbage, 0, label};
            arcs_[i].insert(arcs_[i].end(), {more, last});
            arcs_.push_back({more, last});
        }
    }
}

void Sentence::add_arcs(Node from, std::vector<Arc>& arcs) const {
    arcs.insert(arcs.end(), arcs_[from].begin(), arcs_[from].end());
}

WordLoop::WordLoop(NGram model, const Pronouncer& pronounce, LanguageWeights weights)
    : model_(std::move(model)), weights_(weights) {
    bool any_word = false;
    for (NGram::WordNumber word = 0; word < model_.words().size(); ++word) {
        if (model_.is_marker(word)) {
            continue;
        }
        const std::vector<Pronunciation> ways = pronounce(model_.words()[word]);
        for (const Pronunciation& phones : ways) {
            add_word(word, phones);
            optional_pauses_ = optional_pauses_ && phones != Pronunciation{kSilence};
            any_word = true;
        }
        if (ways.empty()) {
            unknown_words_.push_back(model_.words()[word]);
        }
    }
    if (!any_word) {
        throw std::runtime_error("the lexicon has none of the language model's words");
    }
}

void WordLoop::add_word(NGram::WordNumber word, const Pronunciation& phones) {
    const float cost =
        weights_.scale * model_.step(NGram::kNoHistory, word).cost + weights_.penalty;
    std::uint32_t branch = 0;
    for (const Phone phone : std::span(phones).first(phones.size() - 1)) {
        auto& children = tree_[branch].children;
        const auto found =
            std::ranges::find(children, phone, &std::pair<Phone, std::uint32_t>::first);
        branch =
            (found != children.end() ? *found : children.emplace_back(phone, tree_.size())).second;
        tree_.resize(std::max<std::size_t>(tree_.size(), branch + 1));
        tree_[branch].look_ahead = std::min(tree_[branch].look_ahead, cost);
    }
    tree_[branch].endings.emplace_back(phones.back(), word);
}

void WordLoop::add_arcs(Node from, std::vector<Arc>& arcs) const {
    const auto history = static_cast<NGram::History>(from >> 32U);
    const Branch& branch = tree_[static_cast<std::uint32_t>(from)];
    const bool between_words = &branch == tree_.data();
    for (const auto& [phone, child] : branch.children) {
        arcs.push_back({node(history, child), phone, tree_[child].look_ahead - branch.look_ahead,
                        kWithinWord});
    }
    for (const auto& [phone, word] : branch.endings) {
        const auto [cost, next] = model_.step(history, word);
        const bool is_pause = between_words && phone == kSilence;
        arcs.push_back(
            {node(next, 0), phone,
             weights_.scale * cost + (is_pause ? 0 : weights_.penalty) - branch.look_ahead,
             is_pause ? kPause : static_cast<std::int32_t>(word)});
    }
    if (between_words && optional_pauses_) {
        arcs.push_back({from, kSilence, kPauseCost, kPause});
    }
}

float WordLoop::end_cost(Node node) const {
    return static_cast<std::uint32_t>(node) == 0
               ? weights_.scale * model_.end_cost(static_cast<NGram::History>(node >> 32U))
               : kNever;
}

}  // namespace leeward::asr
