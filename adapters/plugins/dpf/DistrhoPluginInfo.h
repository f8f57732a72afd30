#pragma once

// DPF reads this by its name. The build sets LEEWARD_CHANNELS.

#define DISTRHO_PLUGIN_BRAND "Leeward"
#define DISTRHO_PLUGIN_NUM_INPUTS LEEWARD_CHANNELS
#define DISTRHO_PLUGIN_NUM_OUTPUTS LEEWARD_CHANNELS
#define DISTRHO_PLUGIN_IS_RT_SAFE 1
#define DISTRHO_PLUGIN_WANT_LATENCY 1

// Hosts save these with a project, so they never change.
#if LEEWARD_CHANNELS == 1
#define DISTRHO_PLUGIN_NAME "Leeward Mono"
#define DISTRHO_PLUGIN_URI "urn:leeward:mono"
#define DISTRHO_PLUGIN_CLAP_ID "leeward.mono"
#define DISTRHO_PLUGIN_CLAP_FEATURES "audio-effect", "restoration", "mono"
#define DISTRHO_PLUGIN_VST3_CATEGORIES "Fx|Restoration|Mono"
#else
#define DISTRHO_PLUGIN_NAME "Leeward"
#define DISTRHO_PLUGIN_URI "urn:leeward:stereo"
#define DISTRHO_PLUGIN_CLAP_ID "leeward.stereo"
#define DISTRHO_PLUGIN_CLAP_FEATURES "audio-effect", "restoration", "stereo"
#define DISTRHO_PLUGIN_VST3_CATEGORIES "Fx|Restoration|Stereo"
#endif
