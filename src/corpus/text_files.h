#pragma once

#include "io/observer.h"
#include "io/pending_file.h"
#include "transcript/text_grid.h"

namespace leeward::corpus {

constexpr std::size_t kLargestTextBytes = std::size_t{256} << 20U;

/// As text::decode gives it.
std::string read_text(const Path& path);

/// The text of a file of lines and fields, which a spreadsheet may have saved.
std::string read_table(const Path& path);

/// As `read_table`. A few lines that are not UTF-8 are left out and named, as CMUdict 0.7b needs.
std::string read_lexicon(const Path& path, const io::Observer& observer);

/// What `parse` makes of such a file. Its failures get the file's name.
template <class Parse>
auto parse_table(const Path& path, Parse parse) {
    return io::naming_failures(path, [&] { return parse(read_table(path)); });
}

/// CTM, trn, STM, a TextGrid or Whisper's JSON by its extension; otherwise whichever of them or `ID
/// WORDS` it holds. The last two are one utterance, named after the file.
Transcript read_transcript(const Path& path, Units units = Units::kWords);

/// Throws std::invalid_argument on the extension of a format that `write_transcript` lacks.
void check_transcript_name(const Path& path);

/// trn for `.trn`, `ID WORDS` for `.txt`, and CTM otherwise.
void write_transcript(io::PendingFile& file, const Transcript& transcript);

}  // namespace leeward::corpus
