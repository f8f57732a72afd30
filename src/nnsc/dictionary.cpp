#include "nnsc/dictionary.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <vector>

#include "models/embedded.h"
#include "nnsc/solver.h"

namespace leeward::nnsc {
namespace {

using Json = nlohmann::json;
/// Only for writing: it copies as it grows, and so deep nesting would overflow the stack.
using OrderedJson = nlohmann::ordered_json;

constexpr std::string_view kFormat = "leeward dictionary";
constexpr int kVersion = 1;

OrderedJson to_json(const AtomSet& set) {
    std::vector<std::vector<float>> atoms(set.atoms.columns());
    for (std::size_t atom = 0; atom < atoms.size(); ++atom) {
        for (std::size_t bin = 0; bin < set.atoms.rows(); ++bin) {
            atoms[atom].push_back(set.atoms[bin][atom]);
        }
    }
    return {{"window", set.framing.window == Window::kHann ? "hann" : "sine"},
            {"window_seconds", set.framing.window_seconds},
            {"hops_per_window", set.framing.hops_per_window},
            {"highest_hz", set.framing.highest_hz},
            {"bin_hz", set.bin_hz},
            {"gamma", set.gamma},
            {"sparsity", set.sparsity},
            {"atoms", atoms}};
}

void require(bool holds, std::string_view what) {
    if (!holds) {
        throw std::runtime_error(fmt::format("the dictionary is damaged: {}", what));
    }
}

double number(const Json& object, const char* name, double least, double most) {
    const auto value = object.at(name).get<double>();
    require(value >= least && value <= most, fmt::format("{} is out of range", name));
    return value;
}

Matrix parse_atoms(const Json& list) {
    const auto atoms = list.get<std::vector<std::vector<float>>>();
    require(!atoms.empty() && atoms.size() <= kMostAtoms, "it has no atoms, or too many");
    for (const std::vector<float>& atom : atoms) {
        require(atom.size() == atoms.front().size(), "the atoms differ in length");
    }
    Matrix matrix(atoms.front().size(), atoms.size());
    for (std::size_t atom = 0; atom < atoms.size(); ++atom) {
        double squares = 0;
        for (std::size_t bin = 0; bin < matrix.rows(); ++bin) {
            const float value = matrix[bin][atom] = atoms[atom][bin];
            require(value >= 0, "an atom is negative");
            squares += value * value;
        }
        require(std::abs(squares - 1) < 1e-3, "an atom is not of unit length");
    }
    return matrix;
}

AtomSet parse_set(const Json& object) {
    const auto window = object.at("window").get<std::string>();
    require(window == "hann" || window == "sine", "the window is unknown");
    const double hops = number(object, "hops_per_window", 2, 8);
    require(std::fmod(hops, 2) == 0, "hops_per_window is not even");
    return {.framing = {.window = window == "hann" ? Window::kHann : Window::kSine,
                        .window_seconds = number(object, "window_seconds", 0.008, 0.256),
                        .hops_per_window = static_cast<std::size_t>(hops),
                        .highest_hz = number(object, "highest_hz", 1000, kHighestNoiseHz)},
            .bin_hz = number(object, "bin_hz", 2, 250),
            .gamma = static_cast<float>(number(object, "gamma", 0.1, kMostGamma)),
            .sparsity = static_cast<float>(number(object, "sparsity", 0, 1e6)),
            .atoms = parse_atoms(object.at("atoms"))};
}

}  // namespace

void regrid(std::span<const float> from, double step, std::span<float> to) {
    const auto at = [&](std::size_t i) { return i < from.size() ? from[i] : 0.0F; };
    for (std::size_t i = 0; i < to.size(); ++i) {
        const double position = static_cast<double>(i) * step;
        const auto below = static_cast<std::size_t>(position);
        to[i] = std::lerp(at(below), at(below + 1),
                          static_cast<float>(position - std::floor(position)));
    }
}

Matrix AtomSet::atoms_for(const FrameSizes& sizes) const {
    const Matrix rows = transpose(atoms.view());
    Matrix regridded(rows.rows(), sizes.bins);
    for (std::size_t atom = 0; atom < rows.rows(); ++atom) {
        regrid(rows[atom], sizes.bin_hz / bin_hz, regridded[atom]);
    }
    Matrix result = transpose(regridded.view());
    normalise_columns(result.view());
    return result;
}

std::string serialise(const Dictionary& dictionary) {
    const OrderedJson file{{"format", kFormat},
                           {"version", kVersion},
                           {"paper", to_json(dictionary.paper)},
                           {"nnsc", to_json(dictionary.tuned)}};
    return file.dump() + '\n';
}

Dictionary parse_dictionary(std::string_view text) {
    const Json file = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (!file.is_object() || !file.contains("format") || file["format"] != kFormat) {
        throw std::runtime_error("this is not a Leeward dictionary, or it is damaged");
    }
    try {
        const double version = number(file, "version", 1, 1e9);
        if (version > kVersion) {
            throw std::runtime_error(fmt::format(
                "the dictionary has version {}, and this release reads up to {}; upgrade Leeward",
                version, kVersion));
        }
        return {parse_set(file.at("paper")), parse_set(file.at("nnsc"))};
    } catch (const Json::exception& error) {
        throw std::runtime_error(fmt::format("the dictionary is damaged: {}", error.what()));
    }
}

Dictionary built_in_dictionary() { return parse_dictionary(models::wind_dictionary()); }

}  // namespace leeward::nnsc
