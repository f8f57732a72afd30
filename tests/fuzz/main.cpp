// libFuzzer's entry. LEEWARD_FUZZ names the target.

#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const target = std::getenv("LEEWARD_FUZZ");  // NOLINT(concurrency-mt-unsafe)
    leeward::fuzz::run(target != nullptr ? target : "",
                       {reinterpret_cast<const char*>(data), size});
    return 0;
}
