#pragma once

namespace leeward {

/// Decides when one channel has wind, from the presence in each frame. It adds up the evidence
/// (Page's cumulative sum), so a sure gust opens it at once, a doubtful sound only if it lasts, and
/// it stays open through a lull.
class Gate {
public:
    /// One that will also run backwards can wait for more evidence: that pass recovers the onset.
    explicit Gate(bool looks_ahead);

    /// The presence that counts neither for wind nor against it. It is infinite at either end of
    /// the sensitivity's range.
    static float threshold(float sensitivity);
    /// A presence must pass the threshold by this much to count for wind.
    float doubt() const;

    /// Whether it is open in the next frame, whose presence is `excess` above the threshold.
    bool next(float excess) noexcept;

private:
    bool looks_ahead_;
    float evidence_;
    bool open_ = false;
};

}  // namespace leeward
