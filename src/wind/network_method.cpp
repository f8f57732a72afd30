#include "wind/network_method.h"

#include <algorithm>

#include "models/embedded.h"
#include "net/network.h"

namespace leeward {
namespace {

using net::Network;

constexpr std::size_t kMargin = Network::kFramesBefore + Network::kFramesAfter;
constexpr std::size_t kActivations = net::kBands * net::kWidth;

/// Puts `noisy` after the margin of `padded`, whose bins are the network's. Below a rate of 16 kHz
/// the top bins stay empty.
ConstSpectra place(ConstSpectra noisy, Spectrogram& padded) {
    const Spectra inside = padded.view().row_range(Network::kFramesBefore, noisy.rows);
    copy(noisy.column_range(0, std::min(noisy.columns, net::kBins)), inside);
    return inside;
}

class LiveEstimator final : public Estimator {
public:
    explicit LiveEstimator(const net::Weights& weights) : network_(weights) {}

    void estimate(ConstSpectra noisy, Spectra wind) override {
        static_assert(kCausalFrames <= Network::kMostFrames);
        const MatrixView activations = activations_.view().row_range(0, noisy.rows);
        network_.forward(place(noisy, recent_), activations);
        network_.estimate(Network::Head::kLive, activations, recent_.view(), wind);
        copy(recent_.view().row_range(noisy.rows, Network::kFramesBefore), recent_.view());
    }

private:
    Network network_;
    Spectrogram recent_{kCausalFrames + kMargin, net::kBins};
    Matrix activations_{kCausalFrames, kActivations};
};

class LookAheadEstimator final : public Estimator {
public:
    explicit LookAheadEstimator(const net::Weights& weights) : weights_(weights) {}

    void estimate(ConstSpectra noisy, Spectra wind) override {
        Network network(weights_);
        Spectrogram padded(noisy.rows + kMargin, net::kBins);
        const ConstSpectra inside = place(noisy, padded);
        Matrix all(noisy.rows, kActivations);
        for (std::size_t first = 0; first < noisy.rows; first += Network::kMostFrames) {
            const std::size_t count = std::min(Network::kMostFrames, noisy.rows - first);
            network.forward(inside.row_range(first, count), all.view().row_range(first, count));
        }
        for (std::size_t first = noisy.rows; first > 0;) {
            const std::size_t count = std::min(Network::kMostFrames, first);
            first -= count;
            const MatrixView activations = all.view().row_range(first, count);
            network.backward(activations);
            network.estimate(Network::Head::kLookAhead, activations,
                             padded.view().row_range(first, count + kMargin),
                             wind.row_range(first, count));
        }
    }

private:
    const net::Weights& weights_;
};

class NetworkMethod final : public Method {
public:
    explicit NetworkMethod(bool live) : live_(live) {}

    Framing framing() const override {
        return {.window = Window::kSine,
                .window_seconds = 0.04,
                .hops_per_window = 2,
                .highest_hz = 8000,
                .never_longer = true};
    }

    std::optional<Blocking> blocking() const override {
        if (live_) {
            return std::nullopt;
        }
        return Blocking{
            .block_seconds = 16, .before_seconds = 1.5, .after_seconds = 0.8, .fade_seconds = 0.2};
    }

    std::unique_ptr<Estimator> make_estimator(const FrameSizes& /*sizes*/) const override {
        static const net::Weights weights(models::net_weights());
        if (live_) {
            return std::make_unique<LiveEstimator>(weights);
        }
        return std::make_unique<LookAheadEstimator>(weights);
    }

private:
    bool live_;
};

}  // namespace

std::shared_ptr<const Method> make_network_method(bool live) {
    return std::make_shared<NetworkMethod>(live);
}

}  // namespace leeward
