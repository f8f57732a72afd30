#include <lv2/core/lv2.h>

#include "adapters/plugins/plugin.h"

namespace leeward::plugins {
namespace {

template <std::size_t kIndex>
constexpr LV2_Descriptor kDescriptor{
    .URI = kKinds[kIndex].uri,
    .instantiate =
        [](const LV2_Descriptor* /*self*/, double rate, const char* /*bundle*/,
           const LV2_Feature* const* /*features*/) {
            return Plugin::create(rate, kKinds[kIndex].channels);
        },
    .connect_port = [](void* self, std::uint32_t port,
                       void* data) { Plugin::connect(self, port, static_cast<float*>(data)); },
    .activate = Plugin::activate,
    .run = [](void* self, std::uint32_t frames) { Plugin::run(self, frames); },
    .cleanup = Plugin::destroy};

}  // namespace
}  // namespace leeward::plugins

LV2_SYMBOL_EXPORT const LV2_Descriptor* lv2_descriptor(std::uint32_t index) {
    using namespace leeward::plugins;
    static constexpr std::array kBoth{kDescriptor<0>, kDescriptor<1>};
    return index < kBoth.size() ? &kBoth[index] : nullptr;
}
