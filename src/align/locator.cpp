#include "align/locator.h"

#include <algorithm>
#include <cmath>

namespace leeward::aligning {
namespace {

// In phones.
constexpr std::size_t kStride = 16;
constexpr std::size_t kWindow = 56;
constexpr std::ptrdiff_t kDrift = 14;  ///< Of the offset, through phones that are lost or gained.
constexpr Index kLookBack = 200;

constexpr std::ptrdiff_t kMostPlacesOfRun = 96;
constexpr std::size_t kMostOffsets = 12;
constexpr float kLeastShareOfBest = 0.8F;
constexpr std::size_t kLeastRuns = 3;

Index run_of(asr::Phone a, asr::Phone b, asr::Phone c) {
    return Index{a} << 16U | Index{b} << 8U | c;
}

}  // namespace

Locator::Locator(const ScriptGraph& graph) : graph_(graph) {
    const std::vector<asr::Phone>& phones = graph.phones();
    for (Index i = 0; i + 2 < phones.size(); ++i) {
        runs_.emplace_back(run_of(phones[i], phones[i + 1], phones[i + 2]), i);
    }
    std::ranges::sort(runs_);
}

std::vector<std::ptrdiff_t> Locator::offsets(std::span<const HeardPhone> phones,
                                             Index near_word) const {
    const Index near = std::max(graph_.first_phones()[near_word], kLookBack) - kLookBack;
    std::vector<std::pair<std::ptrdiff_t, float>> votes;
    for (std::size_t i = 0; i + 2 < phones.size(); ++i) {
        const Index run = run_of(phones[i].phone, phones[i + 1].phone, phones[i + 2].phone);
        const auto from = [&](Index place) {
            return std::ranges::lower_bound(runs_, std::pair(run, place));
        };
        const auto end = from(kNoIndex);
        const std::ptrdiff_t places = end - from(0);
        const std::ptrdiff_t tried = std::min(places, kMostPlacesOfRun);
        const float rarity =
            std::log(static_cast<float>(runs_.size() + 1) / static_cast<float>(places));
        for (const auto& [same, place] :
             std::span(std::min(from(near), end - tried), static_cast<std::size_t>(tried))) {
            votes.emplace_back(std::ptrdiff_t{place} - static_cast<std::ptrdiff_t>(i), rarity);
        }
    }
    std::ranges::sort(votes);
    std::vector<std::pair<float, std::ptrdiff_t>> bands;  // minus the score, and the offset
    float score = 0;
    for (std::size_t first = 0, end = 0; first < votes.size(); score -= votes[first++].second) {
        for (; end < votes.size() && votes[end].first < votes[first].first + kDrift; ++end) {
            score += votes[end].second;
        }
        if (end - first >= kLeastRuns) {
            bands.emplace_back(-std::round(score), votes[(first + end) / 2].first);
        }
    }
    std::ranges::sort(bands);
    std::vector<std::ptrdiff_t> best;
    for (const auto& band : bands) {
        if (best.size() == kMostOffsets || band.first > kLeastShareOfBest * bands[0].first) {
            break;
        }
        if (std::ranges::none_of(best,
                                 [&](auto x) { return std::abs(x - band.second) < kDrift; })) {
            best.push_back(band.second);
        }
    }
    return best;
}

Index Locator::word_at(std::ptrdiff_t phone) const {
    const std::vector<Index>& firsts = graph_.first_phones();
    return static_cast<Index>(std::lower_bound(firsts.begin(), firsts.end() - 1, phone) -
                              firsts.begin());
}

std::vector<Landmark> Locator::locate(std::span<const HeardPhone> phones, std::size_t count,
                                      Index near_word) const {
    std::vector<Landmark> landmarks;
    for (std::size_t first = 0; first < count; first += kStride) {
        const std::size_t end = std::min(first + kStride, count);
        const Index first_frame =
            first == 0 ? 0 : phones[first - 1].first_frame + phones[first - 1].frames;
        const Index end_frame = phones[end - 1].first_frame + phones[end - 1].frames;
        const auto window = phones.subspan(first, std::min(kWindow, phones.size() - first));
        for (const std::ptrdiff_t offset : offsets(window, near_word)) {
            landmarks.push_back({first_frame, end_frame, word_at(offset - kDrift),
                                 word_at(offset + std::ptrdiff_t{kStride} + kDrift)});
        }
    }
    return landmarks;
}

}  // namespace leeward::aligning
