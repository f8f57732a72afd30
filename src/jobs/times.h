#pragma once

// Stretches of time, as users give them.

#include <string>
#include <string_view>
#include <vector>

#include "dsp/interval.h"
#include "io/path.h"

namespace leeward::jobs {

// These two throw std::invalid_argument unless it starts at 0 or later, and ends after that.

Interval checked_range(Interval range);
/// START-END, each in seconds, M:SS or H:MM:SS. Without END, it runs to the end.
Interval parse_range(std::string_view text);

/// The times of an option that may be given again and again.
class Times {
public:
    void add(Interval range) { ranges_.push_back(checked_range(range)); }
    /// Ranges with commas between them, or else the name of a file of Audacity's labels.
    void add(const std::string& text);

    bool are_given() const { return !ranges_.empty() || !files_.empty(); }
    const std::vector<Path>& files() const { return files_; }
    /// The ranges, and those in the files.
    std::vector<Interval> read() const;

private:
    std::vector<Interval> ranges_;
    std::vector<Path> files_;
};

/// When there is speech, in order: from a clean recording, or from Audacity's labels in a `.txt`.
/// In a folder, the oracle for the file `name` has the same path, or that path with `.txt`.
std::vector<Interval> read_oracle(const Path& oracle, const Path& name);

}  // namespace leeward::jobs
