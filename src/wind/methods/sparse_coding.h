#pragma once

#include <cstdint>
#include <memory>

#include "nnsc/separation.h"
#include "wind/method.h"

namespace leeward {

/// `--method paper`
std::shared_ptr<const Method> make_paper_method(nnsc::AtomSet wind,
                                                const nnsc::SeparationOptions& options,
                                                std::uint64_t seed);

/// `--method nnsc`
std::shared_ptr<const Method> make_nnsc_method(nnsc::AtomSet wind,
                                               const nnsc::SeparationOptions& options,
                                               std::uint64_t seed);

}  // namespace leeward
