#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "io/file_error.h"

namespace leeward::io {

/// What a job reads, and so must not write. No output is opened without one.
class OutputPlan {
public:
    /// `replace` lets an output take the place of a file that is no input. Empty paths are ignored.
    OutputPlan(const std::vector<Path>& inputs, bool replace);

    void add_input(const Path& input);
    /// For a job with several outputs. Throws if two of them are one file.
    void add_output(const Path& output);

    bool replaces() const { return replace_; }
    /// Throws if writing `output` would destroy an input, under any of its names.
    void check(const Path& output) const;

private:
    std::set<std::pair<std::uint64_t, std::uint64_t>> inputs_;  ///< Device and inode.
    std::set<Path> outputs_;
    bool replace_;
};

}  // namespace leeward::io
