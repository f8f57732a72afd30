#include "splice/mxf.h"

namespace leeward::splice {

void check_mxf(const Source& file) {
    constexpr std::string_view kKeyStart = "\x06\x0E\x2B\x34";
    constexpr std::size_t kKeyBytes = 16;
    constexpr std::int64_t kLargestValueSought = 16 << 20;
    std::int64_t at = 0;
    for (std::string header; (header = file.at(at, kKeyBytes + 9)).size() == kKeyBytes + 9 &&
                             header.starts_with(kKeyStart);) {
        // A length is one byte below 128, or else that byte says how many more hold it.
        const std::uint64_t first = big(header, kKeyBytes, 1);
        const std::size_t more = first < 128 ? 0 : first - 128;
        at += as_offset(kKeyBytes + 1 + more +
                        (more == 0 ? first : big(header, kKeyBytes + 1, more)));
    }
    if (at > 0 && file.at(at + 1, kLargestValueSought).find(kKeyStart) != std::string::npos) {
        throw Malformed("it has a hole at byte " + std::to_string(at));
    }
}

}  // namespace leeward::splice
