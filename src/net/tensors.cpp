#include "net/tensors.h"

#include <bit>
#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace leeward::net {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::size_t kLongestSide = 1U << 14U;

/// Moves a finite 16-bit float's fields into place, then corrects the exponent's bias.
float widen(std::uint32_t half) {
    return std::bit_cast<float>((half & 0x8000U) << 16U | (half & 0x7FFFU) << 13U) * 0x1p112F;
}

}  // namespace

void require_of_weights(bool holds, std::string_view part) {
    if (!holds) {
        throw std::runtime_error("the weights do not fit this release's network: " +
                                 std::string(part));
    }
}

Tensors::Tensors(std::string_view file) {
    std::uint64_t header_size = 0;
    require_of_weights(file.size() >= sizeof header_size, "the header");
    std::memcpy(&header_size, file.data(), sizeof header_size);
    file.remove_prefix(sizeof header_size);
    require_of_weights(header_size <= file.size(), "the header");
    const std::string_view data = file.substr(header_size);
    try {
        nlohmann::json header = nlohmann::json::parse(file.substr(0, header_size));
        const nlohmann::json& metadata = header.at("__metadata__");
        require_of_weights(metadata.at("version") == "3", "the version");
        nlohmann::json::parse(metadata.at("edges").get<std::string>()).get_to(edges_);
        header.erase("__metadata__");
        for (const auto& [name, tensor] : header.items()) {
            const auto shape = tensor.at("shape").get<std::vector<std::size_t>>();
            const auto [first, end] =
                tensor.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
            require_of_weights(tensor.at("dtype") == "F16" && !shape.empty() && shape.size() <= 2 &&
                                   std::ranges::max(shape) <= kLongestSide,
                               name);
            const std::size_t rows = shape.size() == 2 ? shape[0] : 1;
            require_of_weights(
                first < end && end <= data.size() && end - first == 2 * rows * shape.back(), name);
            entries_[name] = {rows, shape.back(), data.substr(first, end - first)};
        }
    } catch (const nlohmann::json::exception& error) {
        require_of_weights(false, error.what());
    }
}

Matrix Tensors::operator[](const std::string& name) const {
    require_of_weights(has(name), name);
    const Entry& entry = entries_.at(name);
    Matrix matrix(entry.rows, entry.columns);
    const std::span<float> values = matrix.values();
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::uint16_t half = 0;
        std::memcpy(&half, entry.bytes.data() + 2 * i, sizeof half);
        values[i] = widen(half);
    }
    return matrix;
}

}  // namespace leeward::net
