// Prints the LV2 bundle's manifest.ttl from the table of controls.

#include <cstdio>

#include "adapters/plugins/plugin.h"

int main() {
    using namespace leeward;
    using namespace leeward::plugins;
    std::puts(
        "@prefix doap: <http://usefulinc.com/ns/doap#> .\n"
        "@prefix lv2: <http://lv2plug.in/ns/lv2core#> .\n"
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .");
    for (const Kind& kind : kKinds) {
        std::printf(
            "\n<%s> a lv2:Plugin, lv2:SpectralPlugin ;\n  lv2:binary <leeward.so> ;\n  doap:name "
            "\"%s\" ;\n"
            "  doap:license <https://www.apache.org/licenses/LICENSE-2.0> ;\n  lv2:optionalFeature "
            "lv2:hardRTCapable",
            kind.uri, kind.name);
        for (std::size_t port = 0; port < kind.ports(); ++port) {
            std::printf(" ;\n  lv2:port [ a lv2:%sPort, lv2:%sPort ; lv2:index %zu ; ",
                        kind.is_input(port) ? "Input" : "Output",
                        kind.is_audio(port) ? "Audio" : "Control", port);
            if (kind.is_input(port) && !kind.is_audio(port)) {
                const Control& control = kControls[kind.control(port)];
                std::printf(
                    R"(lv2:symbol "%s" ; lv2:name "%s" ; rdfs:comment "%s" ; lv2:minimum 0 ; lv2:maximum %g ; lv2:default %g%s ])",
                    control.symbol, control.name, control.help, control.most, control.usual,
                    control.is_switch ? " ; lv2:portProperty lv2:toggled" : "");
            } else if (port == kLatencyPort) {
                std::printf(
                    R"(lv2:symbol "latency" ; lv2:name "latency" ; lv2:designation lv2:latency ; lv2:portProperty lv2:reportsLatency ])");
            } else {
                const char* name = kind.audio_ports[port - kFirstAudioPort];
                std::printf(R"(lv2:symbol "%s" ; lv2:name "%s" ])", name, name);
            }
        }
        std::puts(" .");
    }
}
