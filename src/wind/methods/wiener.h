#pragma once

#include "wind/method.h"

namespace leeward {

/// The wind paper's second baseline: adaptive Wiener filtering after the Qualcomm-ICSI-OGI front
/// end (Adami et al., 2002). docs/methods.md has the equations.
std::shared_ptr<const Method> make_wiener_method();

}  // namespace leeward
