#pragma once

#include <cstddef>

namespace leeward::test {

/// How often this thread has called operator new.
std::size_t allocations();

/// How often it has locked a mutex.
std::size_t locks();

}  // namespace leeward::test
