#pragma once

#include <cstddef>
#include <span>

namespace leeward {

/// Room for more bytes than memory should hold. Threads may use different parts at once.
class Storage {
public:
    virtual ~Storage() = default;
    virtual void write(std::size_t offset, std::span<const std::byte> bytes) = 0;
    /// Only what was written.
    virtual void read(std::size_t offset, std::span<std::byte> bytes) const = 0;
};

}  // namespace leeward
