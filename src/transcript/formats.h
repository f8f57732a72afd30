#pragma once

#include <string>
#include <string_view>

#include "transcript/transcript.h"

namespace leeward {

enum class TranscriptFormat {
    kCtm,   ///< ID CHANNEL START DURATION WORD [CONFIDENCE]
    kTrn,   ///< WORDS (ID)
    kText,  ///< ID WORDS
    kStm,   ///< ID CHANNEL SPEAKER START END [<LABELS>] WORDS. It is only read.
};

/// The format that most lines have.
TranscriptFormat guess_format(std::string_view text);

/// Throws, with the line, on a line that is not of the format.
Transcript parse_transcript(std::string_view text, TranscriptFormat format);

/// Running text, as one utterance.
Words parse_words(std::string_view text);

std::string print_transcript(const Transcript& transcript, TranscriptFormat format);

}  // namespace leeward
