#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "nnsc/dictionary.h"
#include "nnsc/solver.h"

namespace leeward::nnsc {

/// The paper's parameters that shape a dictionary. Where one is unset, each method has its own.
struct LearningOptions {
    std::optional<float> gamma;
    std::optional<float> sparsity;     ///< lambda_n
    std::optional<std::size_t> atoms;  ///< N_n

    bool any() const { return gamma || sparsity || atoms; }
};

/// Learns a dictionary from recordings of a noise alone, of any length and rate, in bounded memory.
/// Each recording counts as equally loud.
class Learner {
public:
    explicit Learner(const LearningOptions& options);
    ~Learner();

    void begin_recording(int sample_rate, std::size_t channels);
    /// `audio` is (channels, samples).
    void push(ConstMatrixView audio);
    /// Throws std::runtime_error if the recording was silent or too short.
    void end_recording();

    Dictionary learn(const StoppingRule& stop, std::uint64_t seed) const;

private:
    class Collector;
    std::vector<Collector> collectors_;  ///< For `paper`, then `nnsc`.
};

}  // namespace leeward::nnsc
