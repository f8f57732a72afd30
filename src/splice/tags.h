#pragma once

// ID3, APE and Vorbis tags. They are copied, except for what is false of new sound.

#include "splice/edit.h"

namespace leeward::splice {

/// Whether a tag of this name holds ReplayGain, or Opus's or Apple's form of it.
bool is_gain_tag(std::string_view name);

/// What lies between the tags that can be put before and after any stream.
Range between_tags(const Source& file);

/// Takes gains out of those tags, and makes a seek table fit the new frames.
Edits renew_outer_tags(const Source& file, const Spool& frames);

/// The same for one ID3v2 tag, whose size stays. Without frames, a seek table goes.
std::string renew_id3(std::string_view tag, const Spool* frames = nullptr);

/// The same for a Vorbis comment, from its vendor's length on. What follows the list stays.
std::string renew_comment(std::string_view comment);

}  // namespace leeward::splice
