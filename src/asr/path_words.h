#pragma once

// The words along a path, with their times and confidences.

#include <algorithm>

#include "asr/decoder.h"
#include "asr/filterbank.h"
#include "transcript/transcript.h"

namespace leeward::asr {

/// name(first visit of a phone) is what ends with that phone: a word, "" for a pause, or nothing.
template <class Name>
Words words_along(const BestPath& path, Name name) {
    Words words;
    const std::span<const Visit> visits = path.visits;
    std::size_t start = 0;
    double confidence = 0;
    for (std::size_t i = 0; i < visits.size(); ++i) {
        const std::size_t end = visits[i].first_frame + visits[i].frames;
        confidence += visits[i].confidence * static_cast<double>(visits[i].frames);
        if (visits[i].place.position != kLastPosition && i + 1 < visits.size()) {
            continue;
        }
        if (const std::optional<std::string> text = name(visits[i - visits[i].place.position])) {
            if (!text->empty()) {
                words.push_back({*text,
                                 Interval{static_cast<double>(start) * kFrameSeconds,
                                          static_cast<double>(end) * kFrameSeconds},
                                 std::min(1.0, confidence / static_cast<double>(end - start))});
            }
            start = end;
            confidence = 0;
        }
    }
    return words;
}

template <class Texts>
Words labelled_words(const BestPath& path, const Texts& texts) {
    return words_along(path, [&](const Visit& visit) -> std::optional<std::string> {
        if (visit.label == Grammar::kWithinWord) {
            return std::nullopt;
        }
        return visit.label == Grammar::kPause
                   ? ""
                   : std::string(texts[static_cast<std::size_t>(visit.label)]);
    });
}

}  // namespace leeward::asr
