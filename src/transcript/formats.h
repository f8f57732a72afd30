#pragma once

#include <string>
#include <string_view>

#include "transcript/transcript.h"

namespace leeward {

/// In one utterance. Alignment takes time with the square of their number.
constexpr std::size_t kMostWords = 200000;

enum class TranscriptFormat {
    kCtm,   ///< ID CHANNEL START DURATION WORD [CONFIDENCE]
    kTrn,   ///< WORDS (ID)
    kText,  ///< ID WORDS
};

/// The format that most lines have.
TranscriptFormat guess_format(std::string_view text);

/// Throws, with the line, on a line that is not of the format.
Transcript parse_transcript(std::string_view text, TranscriptFormat format);

/// Running text, as one utterance.
Words parse_words(std::string_view text);

/// One recording's JSON from Whisper, without its punctuation. Only `--word_timestamps` gives
/// times.
Words parse_whisper(std::string_view json);

std::string print_transcript(const Transcript& transcript, TranscriptFormat format);

}  // namespace leeward
