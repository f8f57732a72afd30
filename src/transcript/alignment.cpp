#include "transcript/alignment.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "dsp/matrix.h"
#include "transcript/text.h"

namespace leeward {
namespace {

/// Thousandths of SCTK's units, which by time are seconds.
using Cost = std::int64_t;

constexpr Cost kGap = 3000;
constexpr Cost kSubstitution = 4000;
constexpr Cost kJoining = 1000;
constexpr Cost kNudge = 1;
constexpr Cost kNever = std::numeric_limits<Cost>::max() / 4;
/// The search for a bound keeps what is within this of the best so far: a hundred gaps.
constexpr Cost kBeam = 100 * kGap;
/// Past this, rows of moves are worked out again from saved rows of costs.
constexpr std::size_t kMostMoves = std::size_t{128} << 20U;

enum class Move : std::uint8_t { kPair, kDelete, kInsert };

Cost milliseconds(double seconds) { return std::llround(1000 * seconds); }

/// The part of a row of costs that is still of use.
struct Row {
    std::size_t first = 0;
    std::vector<Cost> costs;

    std::size_t end() const { return first + costs.size(); }
    Cost operator[](std::size_t column) const {
        return column < end() ? costs[column - first] : kNever;
    }

    /// At both ends. One cost at least must be within the bound.
    void drop_above(Cost bound) {
        const auto is_within = [=](Cost cost) { return cost <= bound; };
        costs.erase(std::find_if(costs.rbegin(), costs.rend(), is_within).base(), costs.end());
        const auto kept = std::ranges::find_if(costs, is_within);
        first += static_cast<std::size_t>(kept - costs.begin());
        costs.erase(costs.begin(), kept);
    }
};

/// The table of costs: a row for each count of slots used, a column for each count of tokens. Costs
/// only grow along a path, so a cell that costs more than some whole alignment is on no best one.
class Table {
public:
    Table(std::span<const Token> tokens, AlignBy by) : by_(by) {
        for (const Token& token : tokens) {
            numbers_.push_back(token.number);
            insertions_.push_back(gap(token));
            starts_.push_back(by == AlignBy::kTime ? milliseconds(token.word->time->start) : 0);
        }
    }

    Row first_row() const {
        Row row{.costs = std::vector<Cost>(insertions_.size() + 1)};
        std::partial_sum(insertions_.begin(), insertions_.end(), row.costs.begin() + 1);
        return row;
    }

    /// The cost of a good alignment, from a search in a narrow beam.
    Cost find_bound(std::span<const Slot> slots) {
        std::vector<Move> moves(insertions_.size());
        Row row = first_row();
        for (const Slot& slot : slots) {
            const Cost bound = std::ranges::min(row.costs) + kBeam;
            row.drop_above(bound);
            advance(slot, row, moves, bound);
        }
        Cost best = kNever;
        for (std::size_t column = row.first; column <= insertions_.size(); ++column) {
            best = std::min(column > 0 ? best + insertions_[column - 1] : best, row[column]);
        }
        return best;
    }

    /// Turns `row` into the next one, which grows no further right than `bound` allows. Ties go as
    /// in SCTK: to the slot's earliest token, and with it to a pair, then an insertion. By time,
    /// though, words that pair with none stay in order.
    void advance(const Slot& slot, Row& row, std::span<Move> moves, Cost bound) {
        next_.assign(1, kNever);
        const auto spoken =
            std::ranges::find_if(slot, [](const Token& token) { return token.word != nullptr; });
        const Cost start = by_ == AlignBy::kTime && spoken != slot.end()
                               ? milliseconds(spoken->word->time->start)
                               : 0;
        for (auto token = slot.begin(); token != slot.end(); ++token) {
            if (by_ == AlignBy::kWords &&
                std::ranges::count(slot.begin(), token, token->number, &Token::number) > 0) {
                continue;
            }
            const Cost deletion = gap(*token);
            price_pairs(*token, row.first, std::min(row.end(), numbers_.size()));
            Cost cost = row.costs[0] + deletion;
            next_[0] = std::min(next_[0], cost);
            for (std::size_t i = row.first; i < numbers_.size() && (i < row.end() || cost <= bound);
                 ++i) {
                const Cost paired = i < row.end() ? row[i] + pairing_[i - row.first] : kNever;
                const Cost inserted = cost + insertions_[i];
                const Cost deleted = row[i + 1] + deletion;
                cost = std::min(std::min(paired, deleted), inserted);
                const Move gap_move = deleted < inserted + (start > starts_[i] ? 1 : 0)
                                          ? Move::kDelete
                                          : Move::kInsert;
                const std::size_t place = i + 1 - row.first;
                if (place == next_.size()) {
                    next_.push_back(kNever);
                }
                if (cost < next_[place]) {
                    moves[i] = cost == paired ? Move::kPair : gap_move;
                    next_[place] = cost;
                }
            }
        }
        if (row.first > 0) {
            moves[row.first - 1] = Move::kDelete;
        }
        row.costs.swap(next_);
    }

private:
    Cost gap(const Token& token) const {
        if (token.word == nullptr) {
            return kNudge;
        }
        return by_ == AlignBy::kWords
                   ? kGap
                   : milliseconds(token.word->time->end) - milliseconds(token.word->time->start);
    }

    /// With the tokens from `first` to `end`.
    void price_pairs(const Token& token, std::size_t first, std::size_t end) {
        pairing_.resize(end - first);
        if (token.word == nullptr) {
            std::ranges::fill(pairing_,
                              token.is_vote && by_ == AlignBy::kWords ? kJoining : kNever);
        } else if (by_ == AlignBy::kWords) {
            for (std::size_t i = first; i < end; ++i) {
                pairing_[i - first] = numbers_[i] == token.number ? 0 : kSubstitution;
            }
        } else {
            const Cost start = milliseconds(token.word->time->start);
            const Cost stop = start + gap(token);
            for (std::size_t i = first; i < end; ++i) {
                pairing_[i - first] = std::abs(starts_[i] - start) +
                                      std::abs(starts_[i] + insertions_[i] - stop) +
                                      (numbers_[i] == token.number ? 0 : kNudge);
            }
        }
    }

    AlignBy by_;
    std::vector<int> numbers_;
    std::vector<Cost> insertions_;
    std::vector<Cost> starts_;
    std::vector<Cost> pairing_;
    std::vector<Cost> next_;
};

/// The whole row of costs after some more slots.
template <class Iterator>
Row row_after(Iterator first, Iterator last, Row row, Table& table) {
    std::vector<Move> moves(row.end());
    std::for_each(first, last, [&](const Slot& slot) { table.advance(slot, row, moves, kNever); });
    return row;
}

}  // namespace

std::vector<Slot> cheapest_way(const std::vector<Ways>& parts, std::span<const Token> tokens) {
    if (parts.size() == 1 && parts[0].size() == 1) {
        return parts[0][0];
    }
    if (parts.size() * tokens.size() * sizeof(Cost) > 4 * kMostMoves) {
        throw std::runtime_error("an utterance is too long for so many choices of several words");
    }
    // rests[k][j]: the least cost of the last k parts with the last j tokens.
    Table backward(std::vector(tokens.rbegin(), tokens.rend()), AlignBy::kWords);
    std::vector<Row> rests{backward.first_row()};
    for (auto part = parts.rbegin(); rests.size() < parts.size(); ++part) {
        Row least{.costs = std::vector<Cost>(tokens.size() + 1, kNever)};
        for (const std::vector<Slot>& way : *part) {
            const Row row = row_after(way.rbegin(), way.rend(), rests.back(), backward);
            std::ranges::transform(least.costs, row.costs, least.costs.begin(),
                                   [](Cost a, Cost b) { return std::min(a, b); });
        }
        rests.push_back(std::move(least));
    }
    Table forward(tokens, AlignBy::kWords);
    Row so_far = forward.first_row();
    std::vector<Slot> slots;
    for (const Ways& part : parts) {
        const auto through = [&](const std::vector<Slot>& way) {
            return row_after(way.begin(), way.end(), so_far, forward);
        };
        const auto& way = *std::ranges::min_element(part, {}, [&](const std::vector<Slot>& one) {
            const Row row = through(one);
            return std::inner_product(
                row.costs.begin(), row.costs.end(), rests.back().costs.rbegin(), kNever,
                [](Cost a, Cost b) { return std::min(a, b); }, std::plus());
        });
        so_far = through(way);
        slots.insert(slots.end(), way.begin(), way.end());
        rests.pop_back();
    }
    return slots;
}

int Vocabulary::number(const std::string& text) {
    return numbers_.emplace(exact_ ? text : text::comparable(text), numbers_.size()).first->second;
}

std::vector<Token> Vocabulary::tokens(const Words& words) {
    std::vector<Token> result;
    for (const Word& word : words) {
        if (!word.text.empty()) {
            result.push_back({number(word.text), &word});
        }
    }
    return result;
}

std::vector<AlignedPair> align(std::span<const Slot> slots, std::span<const Token> tokens,
                               AlignBy by) {
    Table table(tokens, by);
    const Cost bound = table.find_bound(slots);
    const auto advance = [&](const Slot& slot, Row& row, std::span<Move> moves) {
        row.drop_above(bound);
        table.advance(slot, row, moves, bound);
    };
    const std::size_t block = std::min(slots.size() + 1, kMostMoves / (tokens.size() + 1));
    Array<Move> moves(block, tokens.size(), Unset());
    std::vector<Row> block_starts{table.first_row()};
    for (std::size_t first = 0; first + block < slots.size(); first += block) {
        Row row = block_starts.back();
        for (const Slot& slot : slots.subspan(first, block)) {
            advance(slot, row, moves[0]);
        }
        block_starts.push_back(std::move(row));
    }

    std::vector<AlignedPair> pairs;
    std::size_t slot = slots.size();
    std::size_t token = tokens.size();
    for (; !block_starts.empty(); block_starts.pop_back()) {
        const std::size_t first = (block_starts.size() - 1) * block;
        for (std::size_t i = first; i < slot; ++i) {
            advance(slots[i], block_starts.back(), moves[i - first]);
        }
        while (slot > first) {
            const Move move = token == 0 ? Move::kDelete : moves[slot - 1 - first][token - 1];
            pairs.push_back({move == Move::kInsert ? std::nullopt : std::optional(--slot),
                             move == Move::kDelete ? std::nullopt : std::optional(--token)});
        }
    }
    while (token > 0) {
        pairs.push_back({std::nullopt, --token});
    }
    std::ranges::reverse(pairs);
    return pairs;
}

}  // namespace leeward
