#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace leeward::io {

/// Of a job's files, every `count`th from the one at `index`.
struct Part {
    std::size_t index = 0;
    std::size_t count = 1;

    template <class T>
    void keep_in(std::vector<T>& items) const {
        std::vector<T> kept;
        for (std::size_t i = index; i < items.size() && count > 0; i += count) {
            kept.push_back(std::move(items[i]));
        }
        items = std::move(kept);
    }
};

}  // namespace leeward::io
