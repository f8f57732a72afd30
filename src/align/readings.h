#pragma once

#include "align/numerals.h"
#include "align/script.h"

namespace leeward::aligning {

/// How an English speaker may read a word of a script aloud. The sound decides among them.
struct Aloud {
    Readings usual;
    Readings if_unknown;  ///< More, for a word that the lexicon lacks.
};

/// It has none for a marker such as `<unk>`, or for a word that is absurdly long.
Aloud read_aloud(const Script& script, std::size_t word);

}  // namespace leeward::aligning
