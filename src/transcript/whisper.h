#pragma once

#include "transcript/transcript.h"

namespace leeward {

/// One recording's JSON from Whisper, faster-whisper, WhisperX or whisper.cpp, without its
/// punctuation. The words are the same with word times as without.
Words parse_whisper(std::string_view json);

}  // namespace leeward
