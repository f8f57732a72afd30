#include "corpus/text_files.h"

#include "io/whole_file.h"
#include "transcript/formats.h"
#include "transcript/spreadsheet.h"
#include "transcript/text.h"

namespace leeward::corpus {

namespace {

std::string as_table(const Path& path, std::string text) {
    return text::from_spreadsheet(std::move(text), io::extension_of(path) == ".csv");
}

}  // namespace

std::string read_table(const Path& path) { return as_table(path, read_text(path)); }

std::string read_text(const Path& path) {
    return io::naming_failures(
        path, [&] { return text::decode(io::read_whole(path, kLargestTextBytes)); });
}

Transcript read_transcript(const Path& path) {
    const std::string extension = io::extension_of(path);
    return io::naming_failures(path, [&]() -> Transcript {
        std::string text = read_text(path);
        if (extension == ".json" || text.starts_with("{\"")) {
            return {{text::as_id(path.stem().string()), parse_whisper(text)}};
        }
        text = as_table(path, std::move(text));
        if (extension == ".ctm" || extension == ".trn") {
            return parse_transcript(
                text, extension == ".ctm" ? TranscriptFormat::kCtm : TranscriptFormat::kTrn);
        }
        return parse_transcript(text, guess_format(text));
    });
}

void write_transcript(io::PendingFile& file, const Transcript& transcript) {
    const std::string extension = io::extension_of(file.path());
    const TranscriptFormat untimed =
        extension == ".trn" ? TranscriptFormat::kTrn : TranscriptFormat::kText;
    io::write_whole(file, print_transcript(transcript, extension == ".trn" || extension == ".txt"
                                                           ? untimed
                                                           : TranscriptFormat::kCtm));
}

}  // namespace leeward::corpus
