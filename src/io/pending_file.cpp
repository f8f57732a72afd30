#include "io/pending_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <functional>
#include <tuple>
#include <utility>

namespace leeward::io {

namespace fs = std::filesystem;

PendingFile::PendingFile(const OutputPlan& plan, Path path, Path source)
    : path_(std::move(path)),
      source_(is_sized_file(source) ? std::move(source) : Path()),
      scratch_(path_),
      replace_(plan.replaces()) {
    plan.check(path_);
    if (is_standard_stream(path_) || fs::is_other(path_)) {
        return;
    }
    if (fs::is_directory(path_)) {
        throw FileError(path_, "is a folder; name a file");
    }
    refuse_existing();
    target_ = resolved(path_);
    // The name is the same each time, so a second run takes over what a killed one left.
    const std::size_t hash = std::hash<std::string>()(target_.filename().string());
    scratch_ = target_.parent_path() / fmt::format(".{:x}{}", hash, kScratchExtension);
    const auto mode = static_cast<mode_t>(permissions()) | S_IRUSR | S_IWUSR;
    lock_ = ::open(scratch_.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, mode);
    if (lock_ < 0) {
        throw system_failure(path_, "cannot be written");
    }
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(lock_);
        throw FileError(path_, "is being written by another job");
    }
    std::error_code ignored;  // a job that was killed may have left it read-only
    fs::permissions(scratch_, fs::perms::owner_write, fs::perm_options::add, ignored);
}

PendingFile::~PendingFile() {
    if (is_file()) {
        if (!committed_) {
            unlink(scratch_.c_str());
        }
        close(lock_);
    }
}

void PendingFile::refuse_existing() const {
    if (!replace_ && fs::exists(path_)) {
        throw FileError(path_, "exists already; use --force to replace it");
    }
}

/// The most that the file may allow.
fs::perms PendingFile::permissions() const {
    const fs::perms wanted = source_.empty() ? fs::perms{0666} : fs::status(source_).permissions();
    return wanted & fs::status(target_).permissions() & fs::perms::all;  // of no file: all
}

File PendingFile::open_temporary() const {
    return File::temporary(is_file() ? target_.parent_path() : fs::temp_directory_path(), path_);
}

void PendingFile::commit() {
    if (!is_file()) {
        return;
    }
    refuse_existing();
    std::error_code unsupported;  // a card's file system has no owners or permissions
    if (struct stat source{}; stat(source_.c_str(), &source) == 0) {
        std::ignore = fchown(lock_, static_cast<uid_t>(-1), source.st_gid);
        fs::permissions(scratch_, permissions(), unsupported);
        fs::last_write_time(scratch_, fs::last_write_time(source_), unsupported);
    }
    // An old file gives way only to one that is safely on the disk.
    if ((fs::exists(target_) && fsync(lock_) != 0) ||
        rename(scratch_.c_str(), target_.c_str()) != 0) {
        throw system_failure(path_, "cannot be written");
    }
    committed_ = true;
}

bool has_date_of(const Path& source, const Path& output) {
    using namespace std::chrono_literals;
    const auto wanted = fs::last_write_time(source).time_since_epoch();
    const auto found = fs::last_write_time(output).time_since_epoch();
    // The steps in which FAT, HFS+, exFAT and NTFS keep time.
    for (const std::chrono::nanoseconds step :
         {2'000'000'000ns, 1'000'000'000ns, 10'000'000ns, 100ns}) {
        if (found % step == 0ns) {
            return std::chrono::abs(found - wanted) < step;
        }
    }
    return found == wanted;
}

}  // namespace leeward::io
