#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string_view>

#include "asr/hmm.h"
#include "asr/masking.h"
#include "asr/mixture.h"
#include "asr/projection.h"

namespace leeward::asr {

constexpr std::size_t kMostMembers = 32;
/// Three times the largest that the defaults make.
constexpr std::size_t kLargestModelBytes = std::size_t{2000} << 20U;

/// A mixture for each state, or none. A saved model's are unpacked when they are first used, since
/// most audio needs few of its members. Copies share them, and so may threads.
class Mixtures {
public:
    Mixtures() = default;
    explicit Mixtures(std::vector<Mixture> by_state);
    explicit Mixtures(std::function<std::vector<Mixture>()> unpack);

    bool empty() const { return shared_ == nullptr; }
    /// They must not be empty.
    const std::vector<Mixture>& by_state() const;

private:
    struct Shared {
        std::mutex mutex;
        std::function<std::vector<Mixture>()> unpack;  ///< Until it has been called.
        std::vector<Mixture> by_state;
    };

    std::shared_ptr<Shared> shared_;
};

/// One recogniser of an ensemble.
struct Member {
    std::string name;
    Treatment treatment;
    Projection projection;
    Mixtures mixtures;
    /// How the audio that this member is meant for sounds, untreated. Either every member has one,
    /// and the audio chooses among them, or none has, and they all vote.
    Mixture condition;
    /// For features that are adapted to their speaker. Without them, `mixtures` serve.
    Mixtures adapted;
};

/// All that recognition needs. The members share one set of HMMs.
struct Model {
    Hmm hmm;
    std::vector<Member> members;
    std::string lexicon;        ///< As Lexicon reads it.
    std::string phone_bigram;   ///< ARPA.
    std::string word_bigram;    ///< ARPA, from the training text.
    std::uint64_t seed = 0;     ///< For the draws of the masks.
    std::string phone_trigram;  ///< ARPA, or empty.
    bool adapts = false;        ///< Whether recognition learns a transform for each speaker.

    bool chooses() const { return members.front().condition.rows() > 0; }
};

/// The format is in docs/formats.md. The Gaussians of a model that adapts are rounded to half their
/// size. Throws past kLargestModelBytes.
std::string serialise(const Model& model);

/// Throws if the bytes are damaged, or from a later release.
Model parse_model(std::string_view bytes);
/// The same, without a copy of the bytes. The model keeps them.
Model parse_model(const std::shared_ptr<const std::string>& file);

}  // namespace leeward::asr
