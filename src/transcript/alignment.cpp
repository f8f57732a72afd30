#include "transcript/alignment.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "dsp/matrix.h"
#include "transcript/text.h"

namespace leeward {
namespace {

/// Thousandths of SCTK's units, which by time are seconds.
using Cost = std::int64_t;
using Row = std::vector<Cost>;

constexpr Cost kGap = 3000;
constexpr Cost kSubstitution = 4000;
constexpr Cost kJoining = 1000;
constexpr Cost kNudge = 1;
constexpr Cost kNever = std::numeric_limits<Cost>::max() / 4;
/// Past this, rows of moves are worked out again from saved rows of costs.
constexpr std::size_t kMostMoves = std::size_t{128} << 20U;

enum class Move : std::uint8_t { kPair, kDelete, kInsert };

Cost milliseconds(double seconds) { return std::llround(1000 * seconds); }

/// The table of costs: a row for each count of slots used, a column for each count of tokens.
class Table {
public:
    Table(std::span<const Token> tokens, AlignBy by) : by_(by), pairing_(tokens.size()) {
        for (const Token& token : tokens) {
            numbers_.push_back(token.number);
            insertions_.push_back(gap(token));
            starts_.push_back(by == AlignBy::kTime ? milliseconds(token.word->time->start) : 0);
        }
    }

    Row first_row() const {
        Row row(insertions_.size() + 1);
        std::partial_sum(insertions_.begin(), insertions_.end(), row.begin() + 1);
        return row;
    }

    /// Turns `row` into the next one. Ties go as in SCTK: to the slot's earliest token, and with it
    /// to a pair, then an insertion. By time, though, words that pair with none stay in order.
    void advance(const Slot& slot, Row& row, std::span<Move> moves) {
        next_.assign(row.size(), kNever);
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
            price_pairs(*token);
            const Cost deletion = gap(*token);
            Cost cost = row[0] + deletion;
            next_[0] = std::min(next_[0], cost);
            for (std::size_t i = 0; i < pairing_.size(); ++i) {
                const Cost paired = row[i] + pairing_[i];
                const Cost inserted = cost + insertions_[i];
                const Cost deleted = row[i + 1] + deletion;
                cost = std::min(std::min(paired, deleted), inserted);
                const Move gap_move = deleted < inserted + (start > starts_[i] ? 1 : 0)
                                          ? Move::kDelete
                                          : Move::kInsert;
                const Move move = cost == paired ? Move::kPair : gap_move;
                moves[i] = cost < next_[i + 1] ? move : moves[i];
                next_[i + 1] = std::min(next_[i + 1], cost);
            }
        }
        row.swap(next_);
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

    void price_pairs(const Token& token) {
        if (token.word == nullptr) {
            std::ranges::fill(pairing_,
                              token.is_vote && by_ == AlignBy::kWords ? kJoining : kNever);
        } else if (by_ == AlignBy::kWords) {
            std::ranges::transform(numbers_, pairing_.begin(), [own = token.number](int number) {
                return number == own ? 0 : kSubstitution;
            });
        } else {
            const Cost start = milliseconds(token.word->time->start);
            const Cost end = start + gap(token);
            for (std::size_t i = 0; i < pairing_.size(); ++i) {
                pairing_[i] = std::abs(starts_[i] - start) +
                              std::abs(starts_[i] + insertions_[i] - end) +
                              (numbers_[i] == token.number ? 0 : kNudge);
            }
        }
    }

    AlignBy by_;
    std::vector<int> numbers_;
    Row insertions_;
    Row starts_;
    Row pairing_;
    Row next_;
};

}  // namespace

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
    const std::size_t block = std::min(slots.size() + 1, kMostMoves / (tokens.size() + 1));
    Array<Move> moves(block, tokens.size());
    std::vector<Row> block_starts{table.first_row()};
    for (std::size_t first = 0; first + block < slots.size(); first += block) {
        Row row = block_starts.back();
        for (const Slot& slot : slots.subspan(first, block)) {
            table.advance(slot, row, moves[0]);
        }
        block_starts.push_back(std::move(row));
    }

    std::vector<AlignedPair> pairs;
    std::size_t slot = slots.size();
    std::size_t token = tokens.size();
    for (; !block_starts.empty(); block_starts.pop_back()) {
        const std::size_t first = (block_starts.size() - 1) * block;
        for (std::size_t i = first; i < slot; ++i) {
            table.advance(slots[i], block_starts.back(), moves[i - first]);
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
