#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "dsp/matrix.h"

namespace leeward::net {

/// A safetensors file of 16-bit floats, as training/weights.py describes it. The bytes must outlive
/// it. Every fault is thrown as a std::runtime_error.
class Tensors {
public:
    explicit Tensors(std::string_view file);

    bool has(const std::string& name) const { return entries_.contains(name); }
    /// A vector comes as one row.
    Matrix operator[](const std::string& name) const;
    /// The first bin of each band, and the end of the last.
    const std::vector<std::size_t>& edges() const { return edges_; }

private:
    struct Entry {
        std::size_t rows;
        std::size_t columns;
        std::string_view bytes;
    };

    std::map<std::string, Entry> entries_;
    std::vector<std::size_t> edges_;
};

/// Throws unless `holds`, and names the `part` at fault.
void require_of_weights(bool holds, std::string_view part);

}  // namespace leeward::net
