#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <random>
#include <string_view>

namespace leeward {

/// Seeded draws that are the same with every standard library. The engine is specified by the
/// standard, but its distributions are not.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    /// In [0, 1).
    float uniform() { return static_cast<float>(engine_() >> 40U) * 0x1p-24F; }
    float uniform(float low, float high) { return low + (high - low) * uniform(); }
    float log_uniform(float low, float high) { return low * std::pow(high / low, uniform()); }
    bool chance(float probability) { return uniform() < probability; }
    std::size_t below(std::size_t count) { return engine_() % count; }

    /// Zero mean and unit variance, by the Box-Muller transform.
    float normal() {
        const float radius = std::sqrt(-2 * std::log(1 - uniform()));
        return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
    }

private:
    std::mt19937_64 engine_;
};

/// A seed for one named part of a job, by the FNV-1a hash.
inline std::uint64_t derive_seed(std::uint64_t seed, std::string_view name) {
    constexpr std::uint64_t kPrime = 0x100000001B3;
    std::uint64_t hash = (0xCBF29CE484222325 ^ seed) * kPrime;
    for (const char c : name) {
        hash = (hash ^ static_cast<unsigned char>(c)) * kPrime;
    }
    return hash;
}

}  // namespace leeward
