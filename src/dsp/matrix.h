#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

namespace leeward {

/// Rows of `columns` adjacent values, `stride` values apart. Owns nothing.
template <class T>
struct View {
    T* data = nullptr;
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::size_t stride = 0;

    std::span<T> operator[](std::size_t row) const { return {data + row * stride, columns}; }
    View row_range(std::size_t first, std::size_t count) const {
        return {data + first * stride, count, columns, stride};
    }
    View column_range(std::size_t first, std::size_t count) const {
        return {data + first, rows, count, stride};
    }
    operator View<const T>() const  // NOLINT(google-explicit-constructor): as T* to const T*
        requires(!std::is_const_v<T>) {
        return {data, rows, columns, stride};
    }
};

/// Starts storage on a cache line, which is also the widest vector.
template <class T>
struct LineAllocator {
    using value_type = T;
    static constexpr std::align_val_t kAlignment{64};

    LineAllocator() = default;
    template <class U>
    explicit LineAllocator(const LineAllocator<U>& /*other*/) {}
    T* allocate(std::size_t count) {
        return static_cast<T*>(::operator new(count * sizeof(T), kAlignment));
    }
    void deallocate(T* data, std::size_t /*count*/) { ::operator delete(data, kAlignment); }
    /// New values are left as they are, for Array to set or not.
    void construct(T* /*place*/) requires std::is_trivially_copyable_v<T> {}
    bool operator==(const LineAllocator&) const = default;
};

/// For a large array that is wholly written before it is read.
struct Unset {};

/// A row-major array that starts as zeros.
template <class T>
class Array {
public:
    Array() = default;
    Array(std::size_t rows, std::size_t columns)
        : rows_(rows), columns_(columns), values_(rows * columns, T()) {}
    Array(std::size_t rows, std::size_t columns, Unset /*unset*/)
        : rows_(rows), columns_(columns), values_(rows * columns) {}

    std::size_t rows() const { return rows_; }
    std::size_t columns() const { return columns_; }
    std::span<T> values() { return values_; }
    std::span<const T> values() const { return values_; }
    View<T> view() { return {values_.data(), rows_, columns_, columns_}; }
    View<const T> view() const { return {values_.data(), rows_, columns_, columns_}; }
    std::span<T> operator[](std::size_t row) { return view()[row]; }
    std::span<const T> operator[](std::size_t row) const { return view()[row]; }
    bool operator==(const Array&) const = default;

private:
    std::size_t rows_ = 0;
    std::size_t columns_ = 0;
    std::vector<T, LineAllocator<T>> values_;
};

template <class T>
void copy(std::type_identity_t<View<const T>> from, View<T> to) {
    for (std::size_t row = 0; row < from.rows; ++row) {
        std::ranges::copy(from[row], to[row].begin());
    }
}

/// Audio is a matrix of (channels, samples), with full scale at 1.
using Matrix = Array<float>;
using MatrixView = View<float>;
using ConstMatrixView = View<const float>;

inline ConstMatrixView as_row(std::span<const float> values) {
    return {values.data(), 1, values.size(), values.size()};
}

inline void transpose(ConstMatrixView from, MatrixView to) {
    for (std::size_t row = 0; row < from.rows; ++row) {
        for (std::size_t column = 0; column < from.columns; ++column) {
            to[column][row] = from[row][column];
        }
    }
}

inline Matrix transpose(ConstMatrixView matrix) {
    Matrix result(matrix.columns, matrix.rows);
    transpose(matrix, result.view());
    return result;
}

}  // namespace leeward
