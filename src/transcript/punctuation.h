#pragma once

#include "transcript/transcript.h"

namespace leeward {

/// Running text as the words that were said. Lone marks go, a long dash parts the words beside it,
/// and words lose the brackets and single quotes around them. An apostrophe stays, as in 'em and
/// dogs'. Not for phones, which may be spelt with any of these.
Words spoken_words(Words words);

void keep_spoken_words(Transcript& transcript);

}  // namespace leeward
