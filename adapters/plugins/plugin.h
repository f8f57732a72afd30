#pragma once

// What the LADSPA and LV2 plugins share, which is all but their descriptors.

#include "wind/live_stream.h"

namespace leeward::plugins {

/// Three controls come first, then the latency, the inputs, the outputs and the other controls.
/// Hosts save ports by number, so a new control goes at the end.
constexpr std::size_t kLatencyPort = 3;
constexpr std::size_t kFirstAudioPort = kLatencyPort + 1;

struct Kind {
    std::size_t channels;
    const char* label;
    const char* uri;
    const char* name;
    std::array<const char*, 4> audio_ports;

    constexpr std::size_t ports() const { return kControls.size() + 1 + 2 * channels; }
    constexpr bool is_audio(std::size_t port) const {
        return port >= kFirstAudioPort && port < kFirstAudioPort + 2 * channels;
    }
    constexpr bool is_input(std::size_t port) const {
        return is_audio(port) ? port < kFirstAudioPort + channels : port != kLatencyPort;
    }
    /// For any port but the latency and the audio.
    constexpr ControlNumber control(std::size_t port) const {
        return static_cast<ControlNumber>(port < kLatencyPort ? port : port - 1 - 2 * channels);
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

    static void activate(void* self) noexcept { static_cast<Plugin*>(self)->stream_.reset(); }

    static void run(void* self, std::size_t frames) noexcept {
        auto& [stream, ports] = *static_cast<Plugin*>(self);
        const Kind& kind = kKinds[stream.channels() - 1];
        for (std::size_t port = 0; port < kind.ports(); ++port) {
            if (kind.is_input(port) && !kind.is_audio(port) && ports[port] != nullptr) {
                stream.set(kind.control(port), *ports[port]);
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
