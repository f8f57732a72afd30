#include "wind/methods.h"

#include <fmt/core.h>

#include <stdexcept>

#include "noise/wind_synthesiser.h"
#include "wind/network_method.h"
#include "wind/sparse_coding.h"

namespace leeward {
namespace {

using Part = nnsc::AtomSet nnsc::Dictionary::*;

bool agrees(const nnsc::LearningOptions& asked, const nnsc::AtomSet& set) {
    return asked.gamma.value_or(set.gamma) == set.gamma &&
           asked.sparsity.value_or(set.sparsity) == set.sparsity &&
           asked.atoms.value_or(set.atoms.columns()) == set.atoms.columns();
}

/// Half a minute, as in the paper, from ten microphones.
nnsc::Dictionary learn_synthetic_wind(const MethodOptions& options) {
    constexpr int kRate = 16000;
    nnsc::Learner learner(options.learning);
    Matrix wind(1, 3 * std::size_t{kRate});
    for (std::uint64_t microphone = 0; microphone < 10; ++microphone) {
        WindSynthesiser(kRate, microphone).render(wind[0]);
        learner.begin_recording(kRate, 1);
        learner.push(wind.view());
        learner.end_recording();
    }
    return learner.learn({}, options.seed);
}

nnsc::AtomSet wind_atoms(const MethodOptions& options, Part part) {
    nnsc::AtomSet set =
        options.dictionary ? (*options.dictionary).*part : nnsc::built_in_dictionary().*part;
    if (agrees(options.learning, set)) {
        return set;
    }
    if (options.dictionary) {
        throw std::invalid_argument(
            fmt::format("the dictionary was learned with gamma {}, sparsity {} and {} atoms; "
                        "to change these, learn it again",
                        set.gamma, set.sparsity, set.atoms.columns()));
    }
    return learn_synthetic_wind(options).*part;
}

}  // namespace

std::shared_ptr<const Method> make_method(const MethodOptions& options) {
    const bool sparse = options.dictionary || options.learning.any() || options.separation.any();
    if (options.name == "net" || (options.name.empty() && !sparse)) {
        if (sparse) {
            throw std::invalid_argument(
                "the net method takes no dictionary and no solver settings");
        }
        return make_network_method(options.live);
    }
    if (options.live) {
        throw std::invalid_argument("only the net method runs live");
    }
    if (options.name == "paper") {
        return make_paper_method(wind_atoms(options, &nnsc::Dictionary::paper), options.separation,
                                 options.seed);
    }
    if (options.name == "nnsc" || options.name.empty()) {
        return make_nnsc_method(wind_atoms(options, &nnsc::Dictionary::tuned), options.separation,
                                options.seed);
    }
    throw std::invalid_argument(fmt::format("there is no method called {}", options.name));
}

}  // namespace leeward
