#include <ladspa.h>

#include "adapters/plugins/plugin.h"

namespace leeward::plugins {
namespace {

constexpr unsigned long kFirstId = 0x4C5700;  // "LW"

/// LADSPA can state only a few defaults. 0 for any other.
constexpr int default_hint(const Control& control) {
    if (control.usual == 0) {
        return LADSPA_HINT_DEFAULT_0;
    }
    if (control.usual == control.most) {
        return LADSPA_HINT_DEFAULT_MAXIMUM;
    }
    return 2 * control.usual == control.most ? LADSPA_HINT_DEFAULT_MIDDLE : 0;
}
static_assert(std::ranges::all_of(kControls, default_hint));

struct Description {
    explicit Description(const Kind& kind) {
        for (std::size_t port = 0; port < kind.ports(); ++port) {
            kinds[port] = (kind.is_audio(port) ? LADSPA_PORT_AUDIO : LADSPA_PORT_CONTROL) |
                          (kind.is_input(port) ? LADSPA_PORT_INPUT : LADSPA_PORT_OUTPUT);
            if (kind.is_audio(port)) {
                names[port] = kind.audio_ports[port - kFirstAudioPort];
            } else if (port == kLatencyPort) {
                names[port] = "latency";
            } else {
                const Control& control = kControls[kind.control(port)];
                const int range = control.is_switch
                                      ? LADSPA_HINT_TOGGLED
                                      : LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_BOUNDED_ABOVE;
                names[port] = control.name;
                hints[port] = {range | default_hint(control), 0, control.most};
            }
        }
        descriptor = {.UniqueID = kFirstId + kind.channels,
                      .Label = kind.label,
                      .Properties = LADSPA_PROPERTY_HARD_RT_CAPABLE,
                      .Name = kind.name,
                      .Maker = "Leeward",
                      .Copyright = "Apache-2.0",
                      .PortCount = kind.ports(),
                      .PortDescriptors = kinds.data(),
                      .PortNames = names.data(),
                      .PortRangeHints = hints.data(),
                      .instantiate =
                          [](const LADSPA_Descriptor* self, unsigned long rate) {
                              return Plugin::create(static_cast<double>(rate),
                                                    self->UniqueID - kFirstId);
                          },
                      .connect_port = [](void* self, unsigned long port,
                                         float* data) { Plugin::connect(self, port, data); },
                      .activate = Plugin::activate,
                      .run = [](void* self, unsigned long frames) { Plugin::run(self, frames); },
                      .cleanup = Plugin::destroy};
    }

    std::array<LADSPA_PortDescriptor, kKinds.back().ports()> kinds{};
    std::array<const char*, kKinds.back().ports()> names{};
    std::array<LADSPA_PortRangeHint, kKinds.back().ports()> hints{};
    LADSPA_Descriptor descriptor{};
};

}  // namespace
}  // namespace leeward::plugins

extern "C" [[gnu::visibility("default")]] const LADSPA_Descriptor* ladspa_descriptor(
    unsigned long Index) {
    using namespace leeward::plugins;
    static const std::array descriptions{Description(kKinds[0]), Description(kKinds[1])};
    return Index < descriptions.size() ? &descriptions[Index].descriptor : nullptr;
}
