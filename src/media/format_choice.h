#pragma once

// Which container, codec and bit rate an output gets.

#include "media/input.h"

namespace leeward::media {

/// Whether the output's name asks for no other format than the input's.
bool keeps_format(const Path& input, const Path& output);

/// Whether a muxer writes what the input is.
bool is_own_container(const Input& input, const AVOutputFormat& container);

/// 188, or 192 with the times of Blu-ray and AVCHD; 0 if it is no transport stream.
std::size_t transport_packet_bytes(const Input& input);

/// Whether the output is a transport stream with the timed packets of Blu-ray and AVCHD.
bool is_m2ts(const Input& input, const Path& output);

/// The one that the output's extension names, or else the input's.
const AVOutputFormat& choose_container(const Input& input, const Path& output);

/// The source's codec if the container suits it; otherwise the container's usual one, and if that
/// is PCM, deep enough for the source. Lossless audio stays so unless `output` names a format that
/// is lossy by custom, or has no lossless codec.
AVCodecID choose_codec(const Input& input, const AVCodecContext& source,
                       const AVOutputFormat& container, const Path& output);

/// The container's 32-bit float PCM, or AV_CODEC_ID_NONE.
AVCodecID float_codec(const AVOutputFormat& container);

bool can_copy(const AVStream& stream, const AVOutputFormat& container);

/// In bits a second; 0 if the track is lossless, or is in a pipe that does not say.
std::int64_t lossy_bit_rate(const Input& input, const AVStream& stream);

}  // namespace leeward::media
