#pragma once

#include <algorithm>
#include <utility>

#include "dsp/matrix.h"

namespace leeward {

/// Audio that waits to be used: added at the back, and dropped from the front.
class AudioQueue {
public:
    explicit AudioQueue(std::size_t channels = 0) : storage_(channels, 0) {}

    std::size_t size() const { return size_; }
    /// (channels, size). It is valid until the next `push`.
    ConstMatrixView view() const { return storage_.view().column_range(first_, size_); }

    void reserve(std::size_t samples) {
        if (samples > storage_.columns()) {
            Matrix larger(storage_.rows(), samples, Unset());
            copy(view(), larger.view());
            storage_ = std::move(larger);
            first_ = 0;
        }
    }

    void push(ConstMatrixView audio) {
        if (size_ + audio.columns > storage_.columns()) {
            reserve(std::max(size_ + audio.columns, 2 * size_));
        } else if (first_ + size_ + audio.columns > storage_.columns()) {
            copy(view(), storage_.view());
            first_ = 0;
        }
        copy(audio, storage_.view().column_range(first_ + size_, audio.columns));
        size_ += audio.columns;
    }

    /// Drops the oldest samples, and returns them. They are valid until the next `push`.
    ConstMatrixView pop(std::size_t count) {
        const ConstMatrixView oldest = view().column_range(0, count);
        first_ += count;
        size_ -= count;
        return oldest;
    }

private:
    Matrix storage_;
    std::size_t first_ = 0;
    std::size_t size_ = 0;
};

}  // namespace leeward
