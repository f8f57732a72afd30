#include "media/pending_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <functional>
#include <system_error>
#include <utility>

namespace leeward::media {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kScratchExtension = ".leeward-partial";

FileError write_error(const Path& path) {
    return {path, "cannot be written: " + std::generic_category().message(errno)};
}

}  // namespace

PendingFile::PendingFile(Path path, bool replace)
    : path_(std::move(path)), scratch_(path_), replace_(replace) {
    if (is_standard_stream(path_) || fs::is_other(path_)) {
        return;
    }
    if (fs::is_directory(path_)) {
        throw FileError(path_, "is a folder; name a file");
    }
    refuse_existing();
    target_ = fs::weakly_canonical(fs::absolute(path_));
    // The name is the same each time, so a second run takes over what a killed one left.
    const std::size_t hash = std::hash<std::string>()(target_.filename().string());
    scratch_ = target_.parent_path() / fmt::format(".{:x}{}", hash, kScratchExtension);
    lock_ = open(scratch_.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (lock_ < 0) {
        throw write_error(path_);
    }
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(lock_);
        throw FileError(path_, "is being written by another job");
    }
    std::error_code ignored;  // a copy that was killed may have left it read-only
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

void PendingFile::commit() {
    if (!is_file()) {
        return;
    }
    refuse_existing();
    // An old file gives way only to one that is safely on the disk.
    if ((fs::exists(target_) && fsync(lock_) != 0) ||
        rename(scratch_.c_str(), target_.c_str()) != 0) {
        throw write_error(path_);
    }
    committed_ = true;
}

bool PendingFile::is_scratch(const Path& path) { return path.extension() == kScratchExtension; }

void refuse_same_file(const Path& input, const Path& output) {
    const Path read = is_standard_stream(input) ? "/dev/stdin" : input;
    const Path written = is_standard_stream(output) ? "/dev/stdout" : output;
    std::error_code missing;
    if (fs::is_regular_file(read, missing) && fs::equivalent(read, written, missing)) {
        throw FileError(output, "is an input, which is never overwritten; choose another name");
    }
}

}  // namespace leeward::media
