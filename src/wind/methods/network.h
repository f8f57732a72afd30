#pragma once

#include <memory>

#include "wind/method.h"

namespace leeward {

/// `--method net`, with the built-in weights. The live form is causal.
std::shared_ptr<const Method> make_network_method(bool live);

}  // namespace leeward
