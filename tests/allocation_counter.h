#pragma once

#include <cstddef>

namespace leeward::test {

/// How often this thread has called operator new.
std::size_t allocations();

}  // namespace leeward::test
