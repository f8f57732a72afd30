// The VST3 and CLAP plugins, on the DISTRHO Plugin Framework.

#include <DistrhoPlugin.hpp>
#include <cstring>
#include <optional>

#include "wind/live_stream.h"

namespace leeward::plugins {
namespace {

class Effect final : public DISTRHO::Plugin {
public:
    Effect() : Plugin(kControls.size(), 0, 0) {
        std::ranges::transform(kControls, values_.begin(), &Control::usual);
        open(getSampleRate());
    }

private:
    const char* getLabel() const override { return DISTRHO_PLUGIN_NAME; }
    const char* getDescription() const override { return "Takes out wind, and nothing else"; }
    const char* getMaker() const override { return DISTRHO_PLUGIN_BRAND; }
    const char* getLicense() const override { return "Apache-2.0"; }
    std::uint32_t getVersion() const override { return d_version(LEEWARD_VERSION_NUMBERS); }
    std::int64_t getUniqueId() const override {
        return d_cconst('L', 'w', 'd', '0' + LEEWARD_CHANNELS);
    }

    void initAudioPort(bool input, std::uint32_t index, DISTRHO::AudioPort& port) override {
        port.groupId = LEEWARD_CHANNELS == 1 ? DISTRHO::kPortGroupMono : DISTRHO::kPortGroupStereo;
        Plugin::initAudioPort(input, index, port);
    }

    void initParameter(std::uint32_t index, DISTRHO::Parameter& parameter) override {
        const Control& control = kControls[index];
        parameter.hints =
            DISTRHO::kParameterIsAutomatable |
            (control.is_switch ? DISTRHO::kParameterIsBoolean | DISTRHO::kParameterIsInteger : 0);
        parameter.name = control.name;
        parameter.symbol = control.symbol;
        parameter.description = control.help;
        parameter.ranges = {control.usual, 0, control.most};
    }

    float getParameterValue(std::uint32_t index) const override { return values_[index]; }
    void setParameterValue(std::uint32_t index, float value) override { values_[index] = value; }

    void sampleRateChanged(double sample_rate) override { open(sample_rate); }

    void activate() override {
        if (stream_) {
            stream_->reset();
        }
    }

    void run(const float** inputs, float** outputs, std::uint32_t frames) override {
        if (!stream_) {
            for (std::size_t channel = 0; channel < LEEWARD_CHANNELS; ++channel) {
                std::memmove(outputs[channel], inputs[channel], frames * sizeof(float));
            }
            return;
        }
        for (std::size_t control = 0; control < values_.size(); ++control) {
            stream_->set(static_cast<ControlNumber>(control), values_[control]);
        }
        stream_->process(inputs, outputs, frames);
    }

    /// DPF has no way to refuse a rate, and no exception may reach a host. So the sound then passes
    /// through.
    void open(double sample_rate) noexcept {
        try {
            stream_.emplace(static_cast<int>(sample_rate), LEEWARD_CHANNELS);
        } catch (const std::exception&) {
            stream_.reset();
        }
        setLatency(stream_ ? static_cast<std::uint32_t>(stream_->latency()) : 0);
    }

    std::optional<LiveStream> stream_;
    std::array<std::atomic<float>, kControls.size()> values_;  ///< They outlast a change of rate.
};

}  // namespace
}  // namespace leeward::plugins

DISTRHO::Plugin* DISTRHO::createPlugin() { return new leeward::plugins::Effect(); }
