#pragma once

#include <span>

namespace leeward {

/// One endless channel of noise. The samples do not depend on how `render` calls divide them.
class NoiseSource {
public:
    virtual ~NoiseSource() = default;
    virtual void render(std::span<float> samples) = 0;
};

}  // namespace leeward
