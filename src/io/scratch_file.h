#pragma once

#include "dsp/storage.h"
#include "io/file.h"

namespace leeward::io {

/// A whole job's working data, in a temporary file. So its failures are JobErrors.
class ScratchFile final : public Storage {
public:
    /// On the disk of `beside`, since the system's temporary folder is often in memory.
    explicit ScratchFile(const Path& beside);

    void write(std::size_t offset, std::span<const std::byte> bytes) override;
    void read(std::size_t offset, std::span<std::byte> bytes) const override;

private:
    File file_;
};

}  // namespace leeward::io
