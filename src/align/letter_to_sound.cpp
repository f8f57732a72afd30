#include "align/letter_to_sound.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "align/spelling.h"
#include "dsp/matrix.h"

namespace leeward::aligning {
namespace {

constexpr char kEdge = ' ';
constexpr std::size_t kLeastEntries = 1000;
constexpr std::size_t kLongestEntry = 60;
constexpr std::size_t kLessons = 3000;
constexpr int kPairingRounds = 4;
constexpr std::size_t kVoters = 24;
constexpr std::size_t kMostGuesses = 4;
/// What a shared letter adds to the log of a voter's weight, by its distance.
constexpr std::array kLikeness{1.6F, 1.4F, 1.2F, 1.0F, 0.8F, 0.6F, 0.5F, 0.4F};
/// For a pairing that has not been seen, by its number of phones.
constexpr std::array kUnseenCosts{8.0F, 9.0F, 14.0F};

std::size_t pair_at(const std::string& letters, std::size_t at) {
    return static_cast<std::size_t>(static_cast<unsigned char>(letters[at])) << 8U |
           static_cast<unsigned char>(letters[at + 1]);
}

std::uint32_t pairing_key(char letter, std::uint16_t sound) {
    return static_cast<std::uint32_t>(static_cast<unsigned char>(letter)) << 16U | sound;
}

/// Of the letters on one side of `a` and of `b`, up to the first that differs.
float likeness(const char* a, const char* b, std::ptrdiff_t step) {
    float total = 0;
    for (const float worth : kLikeness) {
        if (*(a += step) != *(b += step)) {
            break;
        }
        total += worth;
        if (*a == kEdge) {
            break;
        }
    }
    return total;
}

}  // namespace

LetterToSound::LetterToSound(std::string_view lexicon, const std::vector<std::string>& phones)
    : lexicon_(lexicon), letters_(1, kEdge) {
    for (std::size_t phone = asr::kFirstSpeechPhone; phone < phones.size(); ++phone) {
        phones_.emplace(phones[phone], phone);
    }
    std::string_view last;
    lexicon_.for_each_entry([&](std::string_view word, std::string_view rest) {
        if (std::exchange(last, word) != word && word.size() <= kLongestEntry) {
            entries_.push_back({static_cast<std::uint32_t>(letters_.size()), rest});
            std::ranges::remove_copy(plain_spelling(word), std::back_inserter(letters_), kEdge);
            letters_ += kEdge;
        }
    });
    if (entries_.size() >= kLeastEntries) {
        learn_pairing();
        index_letters();
    }
}

std::vector<LetterToSound::Sound> LetterToSound::pair_letters(std::size_t entry) const {
    const std::size_t first = entries_[entry].first_letter;
    const std::size_t letters = letters_.find(kEdge, first) - first;
    asr::Pronunciation phones;
    for (const std::string_view name : lexicon_.phones(entries_[entry].rest)) {
        const auto found = phones_.find(name);
        if (found == phones_.end() || phones.size() == 2 * letters) {
            return {};
        }
        phones.push_back(found->second);
    }
    const auto sound = [&](std::size_t end, std::size_t count) {
        return static_cast<Sound>((count == 2 ? phones[end - 2] << 8U : 0) |
                                  (count > 0 ? phones[end - 1] : 0));
    };
    // (letters so far, phones so far): the least cost, and the phones that the last letter took.
    Array<std::pair<float, std::size_t>> best(letters + 1, phones.size() + 1);
    std::ranges::fill(best.values().subspan(1), std::pair(1e9F, std::size_t{0}));
    for (std::size_t i = 1; i <= letters; ++i) {
        for (std::size_t j = 0; j <= std::min(phones.size(), 2 * i); ++j) {
            for (std::size_t count = 0; count <= std::min<std::size_t>(2, j); ++count) {
                const auto known =
                    pairing_costs_.find(pairing_key(letters_[first + i - 1], sound(j, count)));
                // Where two letters share a phone, rounding must not choose which one takes it.
                const float cost =
                    (known == pairing_costs_.end() ? kUnseenCosts[count] : known->second) +
                    1e-3F * static_cast<float>(i * count);
                best[i][j] = std::min(best[i][j], {best[i - 1][j - count].first + cost, count});
            }
        }
    }
    std::vector<Sound> sounds(letters);
    for (std::size_t i = letters, j = phones.size(); i > 0; j -= best[i--][j].second) {
        sounds[i - 1] = sound(j, best[i][j].second);
    }
    return sounds;
}

/// Viterbi training, from the words that have a phone for each letter.
void LetterToSound::learn_pairing() {
    for (int round = 0; round < kPairingRounds; ++round) {
        std::unordered_map<std::uint32_t, float> counts;
        std::array<float, 256> totals{};
        for (std::size_t entry = 0; entry < entries_.size();
             entry += entries_.size() / kLessons + 1) {
            const std::vector<Sound> sounds = pair_letters(entry);
            if (round == 0 &&
                std::ranges::any_of(sounds, [](Sound s) { return s == 0 || s > 0xFF; })) {
                continue;
            }
            for (std::size_t i = 0; i < sounds.size(); ++i) {
                const char letter = letters_[entries_[entry].first_letter + i];
                ++counts[pairing_key(letter, sounds[i])];
                ++totals[static_cast<unsigned char>(letter)];
            }
        }
        for (auto& [key, count] : counts) {
            count = std::log(totals[key >> 16U] / count);
        }
        pairing_costs_ = std::move(counts);
    }
}

void LetterToSound::index_letters() {
    first_place_.assign((1U << 16U) + 1, 0);
    for (std::size_t at = 0; at + 1 < letters_.size(); ++at) {
        ++first_place_[pair_at(letters_, at)];
    }
    std::partial_sum(first_place_.begin(), first_place_.end(), first_place_.begin());
    places_.resize(letters_.size() - 1);
    for (std::size_t at = places_.size(); at-- > 0;) {
        places_[--first_place_[pair_at(letters_, at)]] = static_cast<std::uint32_t>(at);
    }
}

std::map<LetterToSound::Sound, double> LetterToSound::votes(const std::string& padded,
                                                            std::size_t at) const {
    // Voters share the next letter or the one before. Those that share both come in the first way.
    std::vector<std::pair<float, std::uint32_t>> voters;
    for (const std::uint32_t back : {0U, 1U}) {
        const std::size_t pair = pair_at(padded, at - back);
        for (std::size_t i = first_place_[pair]; i < first_place_[pair + 1]; ++i) {
            const std::uint32_t place = places_[i] + back;
            if (back == 0 || letters_[place + 1] != padded[at + 1]) {
                const float left = likeness(&padded[at], &letters_[place], -1);
                const float right = likeness(&padded[at], &letters_[place], 1);
                voters.emplace_back(left + right + 0.5F * std::min(left, right), place);
            }
        }
    }
    // Equal voters are taken from all over the alphabet.
    const auto kept =
        voters.begin() + static_cast<std::ptrdiff_t>(std::min(kVoters, voters.size()));
    std::ranges::partial_sort(voters, kept, std::greater(), [](const auto& voter) {
        return std::pair(voter.first, voter.second * 2654435761U);
    });
    voters.erase(kept, voters.end());
    std::map<Sound, double> shares;
    double total = 0;
    for (const auto& [score, place] : voters) {
        const auto entry = std::ranges::upper_bound(entries_, place, {}, &Entry::first_letter) - 1;
        const std::vector<Sound> sounds =
            pair_letters(static_cast<std::size_t>(entry - entries_.begin()));
        if (!sounds.empty()) {
            shares[sounds[place - entry->first_letter]] += std::exp(score);
            total += std::exp(score);
        }
    }
    std::ranges::for_each(shares, [=](auto& share) { share.second /= total; });
    return shares;
}

std::vector<asr::Pronunciation> LetterToSound::guess(std::string_view spelling) const {
    if (places_.empty() || spelling.find(kEdge) != std::string_view::npos) {
        return {};
    }
    const std::string padded = kEdge + std::string(spelling) + kEdge;
    std::vector<std::pair<double, asr::Pronunciation>> guesses{{1, {}}};
    for (std::size_t at = 1; at <= spelling.size(); ++at) {
        std::map<asr::Pronunciation, double> longer;
        for (const auto& [sound, share] : votes(padded, at)) {
            for (auto [chance, phones] : guesses) {
                for (const auto phone : {static_cast<asr::Phone>(sound >> 8U),
                                         static_cast<asr::Phone>(sound & 0xFFU)}) {
                    if (phone != 0 && (phones.empty() || phones.back() != phone)) {
                        phones.push_back(phone);
                    }
                }
                longer[phones] += chance * share;
            }
        }
        guesses.clear();
        for (const auto& [phones, chance] : longer) {
            guesses.emplace_back(chance, phones);
        }
        std::ranges::sort(guesses, std::greater());
        guesses.resize(std::min(guesses.size(), kMostGuesses));
    }
    std::vector<asr::Pronunciation> ways;
    for (const auto& [chance, phones] : guesses) {
        if (!phones.empty() && chance > 0.05 * guesses[0].first) {
            ways.push_back(phones);
        }
    }
    return ways;
}

}  // namespace leeward::aligning
