#pragma once

#include "media/file_error.h"

namespace leeward::media {

/// A file that appears only when it is whole. It is written under a hidden name beside its own and
/// renamed by `commit`; otherwise it is removed. A pipe or device is written directly.
class PendingFile {
public:
    /// Throws if the file exists and `replace` is not set.
    PendingFile(Path path, bool replace);
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    const Path& path() const { return path_; }
    /// Where to write.
    const Path& scratch() const { return scratch_; }
    bool is_file() const { return lock_ >= 0; }
    void commit();

    static bool is_scratch(const Path& path);

private:
    void refuse_existing() const;

    Path path_;
    Path target_;  ///< The path with links followed.
    Path scratch_;
    bool replace_;
    int lock_ = -1;
    bool committed_ = false;
};

/// Throws if writing `output` would destroy `input`.
void refuse_same_file(const Path& input, const Path& output);

}  // namespace leeward::media
