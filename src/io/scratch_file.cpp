#include "io/scratch_file.h"

namespace leeward::io {

ScratchFile::ScratchFile(const Path& beside)
    : file_(File::temporary(std::filesystem::absolute(beside).parent_path(),
                            "the working data beside " + beside.string())) {}

void ScratchFile::write(std::size_t offset, std::span<const std::byte> bytes) try {
    file_.write_at(static_cast<std::int64_t>(offset),
                   {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
} catch (const FileError& error) {
    throw JobError(error.what());
}

void ScratchFile::read(std::size_t offset, std::span<std::byte> bytes) const try {
    file_.read_at(static_cast<std::int64_t>(offset),
                  {reinterpret_cast<char*>(bytes.data()), bytes.size()});
} catch (const FileError& error) {
    throw JobError(error.what());
}

}  // namespace leeward::io
