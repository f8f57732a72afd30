#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

#include "io/path.h"

namespace leeward::io {

/// How a message starts.
inline std::string about(const Path& path, const std::string& text) {
    return (is_standard_stream(path) ? "the pipe" : path.string()) + ": " + text;
}

/// A failure that names its file. A job's other files can go on.
class FileError : public std::runtime_error {
public:
    FileError(const Path& path, const std::string& cause)
        : std::runtime_error(about(path, cause)) {}
};

/// A failure that no file of a job would escape, such as a full disk under its working data.
class JobError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// For the system call that has just failed.
inline FileError system_failure(const Path& path, const char* what) {
    const int cause = errno;
    return {path, std::string(what) + ": " + std::generic_category().message(cause)};
}

/// Runs `work`, and gives the file's name to any failure that lacks one. A std::invalid_argument is
/// the caller's fault and not the file's, and so passes as it is.
template <class Work>
auto naming_failures(const Path& path, Work work) {
    try {
        return work();
    } catch (const FileError&) {
        throw;
    } catch (const JobError&) {
        throw;
    } catch (const std::invalid_argument&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw FileError(path, "needs more memory than there is");
    } catch (const std::exception& error) {
        throw FileError(path, error.what());
    }
}

}  // namespace leeward::io
