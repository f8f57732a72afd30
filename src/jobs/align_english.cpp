// The assembler takes in the model's bytes. As a string for `embed`, they would add a quarter of a
// minute to every build.

#include <string_view>

__asm__(
    ".pushsection .rodata\n"
    ".globl leeward_english_first, leeward_english_end\n"
    ".hidden leeward_english_first, leeward_english_end\n"
    "leeward_english_first:\n"
    ".incbin \"" ENGLISH_MODEL
    "\"\n"
    "leeward_english_end:\n"
    ".popsection");

extern "C" const char leeward_english_first[], leeward_english_end[];

namespace leeward::jobs {

std::string_view built_in_english() { return {&leeward_english_first[0], &leeward_english_end[0]}; }

}  // namespace leeward::jobs
