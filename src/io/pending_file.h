#pragma once

#include "io/file.h"
#include "io/output_plan.h"

namespace leeward::io {

/// A file that appears only when it is whole. It is written under a hidden name beside its own and
/// renamed by `commit`; otherwise it is removed. A pipe or device is written directly.
class PendingFile {
public:
    /// Throws unless the plan allows the path. If `source` is a file, this one gets its permissions
    /// and dates. It never gets a permission that the file it replaces lacks.
    PendingFile(const OutputPlan& plan, Path path, Path source = {});
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    const Path& path() const { return path_; }
    /// Where to write.
    const Path& scratch() const { return scratch_; }
    bool is_file() const { return lock_ >= 0; }
    File open() const { return File::to_write(scratch_, path_); }
    /// For working data: on the same disk, since the system's temporary folder is often in memory.
    File open_temporary() const;
    void commit();

private:
    void refuse_existing() const;
    std::filesystem::perms permissions() const;

    Path path_;
    Path source_;
    Path target_;  ///< The path with links followed.
    Path scratch_;
    bool replace_;
    int lock_ = -1;
    bool committed_ = false;
};

/// Whether `output` has the date that a PendingFile takes from `source`, as nearly as its disk
/// keeps dates.
bool has_date_of(const Path& source, const Path& output);

}  // namespace leeward::io
