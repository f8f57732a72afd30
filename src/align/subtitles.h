#pragma once

#include "align/timed_script.h"

namespace leeward::aligning {

struct Cue {
    Interval time;
    std::vector<std::string> lines;  ///< One or two.
};

/// Each holds one sentence, or a part of one that ends at a pause or a clause. None overlap.
std::vector<Cue> make_cues(const TimedScript& timed);

std::string print_srt(std::span<const Cue> cues);
std::string print_webvtt(std::span<const Cue> cues);

/// HH:MM:SS, `point`, and milliseconds.
std::string clock_time(double seconds, char point = '.');

}  // namespace leeward::aligning
