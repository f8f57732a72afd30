#pragma once

#include <string>
#include <vector>

#include "io/observer.h"
#include "io/path.h"
#include "quality/comparison.h"

namespace leeward::jobs {

struct CompareJob {
    Path clean;
    Path processed;
};

struct FileScores {
    std::string name;
    Scores scores;
};

struct ComparisonReport {
    std::vector<FileScores> files;
    Scores mean;
    std::size_t failed = 0;  ///< In a folder. Each cause goes to the observer.
};

/// Two files, or two folders whose files match by path, with or without the extension.
ComparisonReport compare(const Path& clean, const Path& processed, const io::Observer& observer);

}  // namespace leeward::jobs
