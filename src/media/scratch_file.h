#pragma once

#include "dsp/storage.h"
#include "media/file_error.h"

namespace leeward::media {

/// A file without a name, which is gone when the process ends, however it ends.
class ScratchFile final : public Storage {
public:
    /// On the disk of `beside`, since the system's temporary folder is often in memory.
    explicit ScratchFile(const Path& beside);
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile() override;

    void write(std::size_t offset, std::span<const std::byte> bytes) override;
    void read(std::size_t offset, std::span<std::byte> bytes) const override;

private:
    std::size_t checked(long result) const;

    Path folder_;
    int descriptor_;
};

}  // namespace leeward::media
