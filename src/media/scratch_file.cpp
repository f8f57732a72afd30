#include "media/scratch_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace leeward::media {

ScratchFile::ScratchFile(const Path& beside)
    : folder_(std::filesystem::absolute(beside).parent_path()) {
    std::string name = (folder_ / ".leeward-XXXXXX").string();
    descriptor_ = static_cast<int>(checked(mkstemp(name.data())));
    unlink(name.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor_); }

std::size_t ScratchFile::checked(long result) const {
    if (result <= 0) {
        throw std::system_error(result < 0 ? errno : EIO, std::generic_category(),
                                folder_.string() + ": cannot hold the working data");
    }
    return static_cast<std::size_t>(result);
}

void ScratchFile::write(std::size_t offset, std::span<const std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size();) {
        done += checked(pwrite(descriptor_, &bytes[done], bytes.size() - done,
                               static_cast<off_t>(offset + done)));
    }
}

void ScratchFile::read(std::size_t offset, std::span<std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
        done += checked(pread(descriptor_, &bytes[done], bytes.size() - done,
                              static_cast<off_t>(offset + done)));
    }
}

}  // namespace leeward::media
