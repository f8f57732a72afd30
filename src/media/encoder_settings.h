#pragma once

// The settings that make new audio most like its source.

#include "media/decoder.h"

namespace leeward::media {

/// An encoder that is ready to be opened. Throws if FFmpeg has none. Errors name `output`.
Owned<AVCodecContext> configure_encoder(const Decoder& source, AVCodecID id, const Path& output);

/// Whether those settings are for FlacEncoder, since FFmpeg cannot follow them.
bool is_odd_flac(const AVCodecContext& codec);

/// Of an open encoder: the depth that samples are rounded and clipped to, or 0 for floats.
int integer_depth(const AVCodecContext& codec);

/// Where an Opus header says how its channels are to be taken. RFC 7845, 5.1; RFC 8486.
constexpr int kOpusFamilyByte = 18;
/// 0 for another codec.
int opus_family(const AVCodecParameters& codec);

}  // namespace leeward::media
