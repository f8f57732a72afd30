#pragma once

// What the LADSPA and LV2 plugins share, which is all but their descriptors.

#include "wind/live_stream.h"

namespace leeward::plugins {

/// The controls come first, then the latency, the inputs and the outputs.
constexpr std::size_t kLatencyPort = kControls.size();
constexpr std::size_t kFirstAudioPort = kLatencyPort + 1;

struct Kind {
    std::size_t channels;
    const char* label;
    const char* uri;
    const char* name;
    std::array<const char*, 4> audio_ports;

    constexpr std::size_t ports() const { return kFirstAudioPort + 2 * channels; }
    constexpr bool is_input(std::size_t port) const {
        return port != kLatencyPort && port < kFirstAudioPort + channels;
    }
};

constexpr std::array kKinds{
    Kind{1, "leeward_mono", "urn:leeward:mono", "Leeward wind remover (mono)", {"in", "out"}},
    Kind{2,
         "leeward_stereo",
         "urn:leeward:stereo",
         "Leeward wind remover (stereo)",
         {"in_left", "in_right", "out_left", "out_right"}},
};

class Plugin {
public:
    /// Null on failure, since no exception may reach a host.
    static void* create(double sample_rate, std::size_t channels) noexcept {
        try {
            return new Plugin(static_cast<int>(sample_rate), channels);
        } catch (const std::exception&) {
            return nullptr;
        }
    }

    static void destroy(void* self) { delete static_cast<Plugin*>(self); }

    static void connect(void* self, std::size_t port, float* data) {
        static_cast<Plugin*>(self)->ports_[port] = data;
    }

    static void activate(void* self) noexcept {
        try {
            static_cast<Plugin*>(self)->stream_.reset();
        } catch (const std::bad_alloc&) {  // it goes on from the audio that it last heard
        }
    }

    static void run(void* self, std::size_t frames) noexcept {
        auto& [stream, ports] = *static_cast<Plugin*>(self);
        for (const ControlNumber control : {kStrength, kLimit, kListenToRemoved}) {
            if (ports[control] != nullptr) {
                stream.set(control, *ports[control]);
            }
        }
        if (ports[kLatencyPort] != nullptr) {
            *ports[kLatencyPort] = static_cast<float>(stream.latency());
        }
        stream.process(&ports[kFirstAudioPort], &ports[kFirstAudioPort + stream.channels()],
                       frames);
    }

private:
    Plugin(int sample_rate, std::size_t channels) : stream_(sample_rate, channels) {}

    LiveStream stream_;
    std::array<float*, kKinds.back().ports()> ports_{};
};

}  // namespace leeward::plugins
