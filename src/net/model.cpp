#include "net/model.h"

#include <algorithm>
#include <functional>

#include "models/embedded.h"
#include "net/tensors.h"

namespace leeward::net {
namespace {

using kernels::ByteDense;
using kernels::Dense;

std::string nth(const std::string& list, std::size_t index) {
    return list + "." + std::to_string(index);
}

/// Reads layers by name, and checks that each takes what the one before it gives.
class Layers {
public:
    Layers(const Tensors& tensors, const Model& model) : tensors_(tensors), model_(model) {}

    /// With `outputs` 0, any whole number of panels will do.
    template <class Layer = Dense>
    Layer dense(const std::string& name, std::size_t inputs, std::size_t outputs = 0) const {
        const Matrix weights = tensors_[name + ".weight"];
        const Matrix bias =
            tensors_.has(name + ".bias") ? tensors_[name + ".bias"] : Matrix(1, weights.rows());
        const bool outputs_fit =
            outputs == 0 ? weights.rows() % Dense::kPanel == 0 : weights.rows() == outputs;
        const std::size_t multiple = std::is_same_v<Layer, Dense> ? 1 : ByteDense::kMultiple;
        require_of_weights(weights.columns() == inputs && inputs <= Dense::kMostInputs &&
                               inputs % multiple == 0 && weights.rows() % multiple == 0 &&
                               outputs_fit && bias.values().size() == weights.rows(),
                           name);
        return {weights.view(), bias.values()};
    }

    AcrossBands across_bands(const std::string& name) const {
        AcrossBands layers{.squeeze = dense(name + ".squeeze", model_.width)};
        const std::size_t summary = model_.bands.size() * layers.squeeze.width();
        layers.mix_in = dense<ByteDense>(name + ".mix_in", summary);
        layers.mix_out = dense<ByteDense>(name + ".mix_out", layers.mix_in.width() / 2, summary);
        layers.expand = dense(name + ".expand", layers.squeeze.width(), model_.width);
        return layers;
    }

    Stage stage(const std::string& name, bool backward) const {
        const std::size_t width = model_.width;
        Stage stage{.backward = backward,
                    .judge = judge(name + ".judge"),
                    .hidden = dense(name + ".hidden", width, width)};
        for (std::size_t i = 0; tensors_.has(nth(name + ".blocks", i) + ".exchange.weight"); ++i) {
            const std::string block = nth(name + ".blocks", i);
            stage.blocks.push_back({dense(block + ".exchange", width, width), lstm(block + ".lstm"),
                                    across_bands(block + ".across")});
        }
        for (std::size_t i = 0; i < model_.bands.size(); ++i) {
            const Band& band = model_.bands[i];
            stage.bands.push_back(dense(nth(name + ".bands", i), width,
                                        band.bins * (band.filtered ? 1 + 2 * kTaps : 1)));
            if (band.filtered) {
                stage.pair_bands.push_back(
                    dense(nth(name + ".pair_bands", i), width, band.bins * kPairTaps));
            }
        }
        return stage;
    }

    ScoutLayers scout(const std::string& name) const {
        ScoutLayers layers{.squeeze = dense(name + ".squeeze", model_.width),
                           .verdicts = dense(name + ".verdicts", model_.width, 1)};
        layers.hidden =
            dense(name + ".hidden", model_.bands.size() * layers.squeeze.width(), model_.width);
        for (std::size_t i = 0; tensors_.has(nth(name + ".lstms", i) + ".weight_ih_l0"); ++i) {
            layers.lstms.push_back(lstm(nth(name + ".lstms", i)));
        }
        return layers;
    }

private:
    /// PyTorch keeps two matrices and two biases, which act as one of each.
    ByteDense lstm(const std::string& name) const {
        const std::size_t width = model_.width;
        Matrix weights(4 * width, 2 * width);
        std::vector<float> bias(4 * width);
        std::size_t first = 0;
        for (const char* part : {"ih_l0", "hh_l0"}) {
            const Matrix half = tensors_[name + ".weight_" + part];
            const Matrix half_bias = tensors_[name + ".bias_" + part];
            require_of_weights(half.rows() == bias.size() && half.columns() == width &&
                                   half_bias.values().size() == bias.size(),
                               name);
            copy(half.view(), weights.view().column_range(first, width));
            std::ranges::transform(bias, half_bias.values(), bias.begin(), std::plus());
            first += width;
        }
        return {weights.view(), bias};
    }

    Judge judge(const std::string& name) const {
        Judge layers{.squeeze = dense(name + ".squeeze", model_.width)};
        layers.hidden = dense(name + ".hidden", model_.bands.size() * layers.squeeze.width());
        layers.verdicts = dense(name + ".verdicts", layers.hidden.width(), 3);
        return layers;
    }

    const Tensors& tensors_;
    const Model& model_;
};

}  // namespace

Model::Model(std::string_view file) {
    const Tensors tensors(file);
    const std::vector<std::size_t>& edges = tensors.edges();
    require_of_weights(edges.size() > 1 && edges[0] == 0 && edges.back() <= 4096 &&
                           std::ranges::adjacent_find(edges, std::greater_equal()) == edges.end(),
                       "the edges");
    bins = edges.back();
    for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
        const std::size_t first_seen = edges[i] - std::min(edges[i], kContext);
        const bool filtered =
            edges[i] == filtered_bins && tensors.has(nth("pair_encoders", i) + ".weight");
        bands.push_back({edges[i], edges[i + 1] - edges[i], first_seen,
                         std::min(edges[i + 1] + kContext, bins) - first_seen, filtered});
        filtered_bins += filtered ? bands.back().bins : 0;
    }
    width = tensors["encoders.0.weight"].rows();
    require_of_weights(filtered_bins > 0 && filtered_bins < bins, "the filtered bands");
    require_of_weights(width % Dense::kPanel == 0 && width <= kernels::LstmState::kMostWidth,
                       "the width");

    const Layers layers(tensors, *this);
    for (std::size_t i = 0; i < bands.size(); ++i) {
        encoders.push_back(layers.dense(nth("encoders", i), bands[i].inputs(), width));
        if (bands[i].filtered) {
            pair_encoders.push_back(
                layers.dense(nth("pair_encoders", i), kPairFeatures * bands[i].bins, width));
        }
    }
    entry = layers.across_bands("entry");
    scout = layers.scout("scout");
    causal = layers.stage("causal", false);
    backward = layers.stage("backward", true);
}

const Model& Model::built_in() {
    static const Model model(models::net_weights());
    return model;
}

}  // namespace leeward::net
