#pragma once

#include <string_view>

namespace leeward::fuzz {

/// Gives any bytes to the parser of that name, which is also its folder in seeds/, and puts what it
/// accepts to use. Returns whether it accepted them. A refusal must be a std::runtime_error; any
/// other exception is a fault, and escapes.
bool run(std::string_view target, std::string_view bytes);

}  // namespace leeward::fuzz
