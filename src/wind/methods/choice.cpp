#include "wind/methods/choice.h"

#include <fmt/format.h>

#include <stdexcept>

#include "noise/wind_synthesiser.h"
#include "wind/methods/network.h"
#include "wind/methods/sparse_coding.h"
#include "wind/methods/subtraction.h"
#include "wind/methods/wiener.h"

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
    const std::string name = !options.name.empty() ? options.name : sparse ? "nnsc" : "net";
    if (sparse && name != "nnsc" && name != "paper") {
        throw std::invalid_argument(
            fmt::format("the {} method takes no dictionary and no solver settings", name));
    }
    if (options.live && name != "net") {
        throw std::invalid_argument("only the net method runs live");
    }
    if (options.speech && name != "subtract") {
        throw std::invalid_argument("only the subtract method takes an oracle");
    }
    if (name == "net") {
        return make_network_method(options.live);
    }
    if (name == "paper") {
        return make_paper_method(wind_atoms(options, &nnsc::Dictionary::paper), options.separation,
                                 options.seed);
    }
    if (name == "nnsc") {
        return make_nnsc_method(wind_atoms(options, &nnsc::Dictionary::tuned), options.separation,
                                options.seed);
    }
    if (name == "subtract") {
        return make_subtraction_method(options.speech);
    }
    if (name == "wiener") {
        return make_wiener_method();
    }
    throw std::invalid_argument(fmt::format("there is no method called {}", options.name));
}

}  // namespace leeward
