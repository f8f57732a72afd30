#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace leeward::asr {

using Phone = std::uint8_t;
/// A state after tying. Each has one mixture.
using State = std::uint16_t;

constexpr Phone kSilence = 0;
constexpr Phone kGarbage =
    1;  ///< Any speech at all. It stands in for words that the lexicon lacks.
constexpr Phone kFirstSpeechPhone = 2;
constexpr std::size_t kMostPhones = 200;
constexpr std::size_t kMostStates = 20000;

constexpr std::size_t kPositions = 3;
constexpr std::uint8_t kLastPosition = kPositions - 1;

/// One of a phone's three states, in context.
struct Place {
    Phone phone = 0;
    std::uint8_t position = 0;
    /// The next phone, for the last position; the one before, for the others. With one neighbour to
    /// a state, triphones cross word boundaries in a search graph no larger than that of diphones.
    Phone neighbour = 0;

    static std::size_t count(std::size_t phones) { return phones * kPositions * phones; }
    std::size_t index(std::size_t phones) const {
        return (phone * kPositions + position) * phones + neighbour;
    }
};

/// Three-state left-to-right phone models, apart from what their states sound like.
struct Hmm {
    std::vector<std::string> phones;
    std::vector<State> tying;  ///< By Place::index.
    std::vector<float> stay;   ///< By state: the chance of one more frame in it.

    State state(Place place) const { return tying[place.index(phones.size())]; }
    std::size_t states() const { return stay.size(); }
};

}  // namespace leeward::asr
