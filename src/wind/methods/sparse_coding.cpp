#include "wind/methods/sparse_coding.h"

#include <utility>

namespace leeward {
namespace {

using Separate = void (nnsc::Separator::*)(ConstSpectra, Spectra) const;

class SparseEstimator final : public Estimator {
public:
    SparseEstimator(nnsc::Separator separator, Separate separate)
        : separator_(std::move(separator)), separate_(separate) {}

    void estimate(const Estimate& estimate) override {
        (separator_.*separate_)(estimate.noisy, estimate.wind);
    }

private:
    nnsc::Separator separator_;
    Separate separate_;
};

class SparseMethod final : public Method {
public:
    SparseMethod(nnsc::AtomSet wind, const nnsc::SeparationOptions& options, std::uint64_t seed,
                 Separate separate)
        : wind_(std::move(wind)), options_(options), seed_(seed), separate_(separate) {}

    Framing framing() const override { return wind_.framing; }

    // A block is about as long as the sentences that the paper learns speech atoms from.
    std::optional<Blocking> blocking() const override {
        return Blocking{
            .block_seconds = 8, .before_seconds = 0.25, .after_seconds = 0.5, .fade_seconds = 0.25};
    }

    std::unique_ptr<Estimator> make_estimator(const FrameSizes& sizes,
                                              std::size_t /*channels*/) const override {
        return std::make_unique<SparseEstimator>(
            nnsc::Separator{wind_.atoms_for(sizes), sizes.bin_hz, wind_.gamma, options_, seed_},
            separate_);
    }

private:
    nnsc::AtomSet wind_;
    nnsc::SeparationOptions options_;
    std::uint64_t seed_;
    Separate separate_;
};

}  // namespace

std::shared_ptr<const Method> make_paper_method(nnsc::AtomSet wind,
                                                const nnsc::SeparationOptions& options,
                                                std::uint64_t seed) {
    return std::make_shared<SparseMethod>(std::move(wind), options, seed,
                                          &nnsc::Separator::as_printed);
}

std::shared_ptr<const Method> make_nnsc_method(nnsc::AtomSet wind,
                                               const nnsc::SeparationOptions& options,
                                               std::uint64_t seed) {
    return std::make_shared<SparseMethod>(std::move(wind), options, seed, &nnsc::Separator::tuned);
}

}  // namespace leeward
