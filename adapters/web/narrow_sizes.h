#pragma once

// In WebAssembly a size has 32 bits and an offset 64, so std::min finds no one type for the two.

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace std {

template <same_as<int64_t> Offset, same_as<ptrdiff_t> Size>
constexpr Offset min(Offset offset, Size size) {
    return size < offset ? size : offset;
}

}  // namespace std
