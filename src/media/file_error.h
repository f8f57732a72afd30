#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace leeward::media {

using Path = std::filesystem::path;

/// The name that stands for standard input or output.
inline bool is_standard_stream(const Path& path) { return path == "-"; }

/// A failure that names its file.
class FileError : public std::runtime_error {
public:
    FileError(const Path& path, const std::string& cause)
        : std::runtime_error((is_standard_stream(path) ? "the pipe" : path.string()) + ": " +
                             cause) {}
};

/// Runs `work`, and gives the file's name to any failure that lacks one. A std::invalid_argument is
/// the caller's fault and not the file's, and so passes as it is.
template <class Work>
auto naming_failures(const Path& path, Work work) {
    try {
        return work();
    } catch (const FileError&) {
        throw;
    } catch (const std::invalid_argument&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw FileError(path, "needs more memory than there is");
    } catch (const std::exception& error) {
        throw FileError(path, error.what());
    }
}

}  // namespace leeward::media
