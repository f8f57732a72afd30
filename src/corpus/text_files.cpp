#include "corpus/text_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/whole_file.h"
#include "transcript/formats.h"
#include "transcript/spreadsheet.h"
#include "transcript/text.h"
#include "transcript/whisper.h"

namespace leeward::corpus {

namespace {

std::string as_table(const Path& path, std::string text) {
    return text::from_spreadsheet(std::move(text), io::extension_of(path) == ".csv");
}

/// whisper.cpp keeps the recording's extension: talk.wav.json.
std::string id_of_recording(const Path& transcript) {
    const Path name = transcript.stem();
    static const std::set<std::string> kept{".wav", ".mp3", ".flac", ".ogg"};
    return text::as_id((kept.contains(io::extension_of(name)) ? name.stem() : name).string());
}

}  // namespace

std::string read_table(const Path& path) { return as_table(path, read_text(path)); }

std::string read_text(const Path& path) {
    return io::naming_failures(
        path, [&] { return text::decode(io::read_whole(path, kLargestTextBytes)); });
}

std::string read_lexicon(const Path& path, const io::Observer& observer) {
    return io::naming_failures(path, [&] {
        std::string bytes = io::read_whole(path, kLargestTextBytes);
        const std::vector<std::size_t> lines = text::empty_undecodable_lines(bytes);
        if (std::ssize(lines) > 1 + std::ranges::count(bytes, '\n') / 1000) {
            throw std::runtime_error(
                fmt::format("line {}: this is not UTF-8 text; save the file as UTF-8", lines[0]));
        }
        for (const std::size_t line : lines) {
            observer.warn(
                fmt::format("{}: line {} is not UTF-8 text, and is left out", path.string(), line));
        }
        return as_table(path, text::decode(std::move(bytes)));
    });
}

Transcript read_transcript(const Path& path, Units units) {
    static const std::map<std::string, TranscriptFormat> formats{{".ctm", TranscriptFormat::kCtm},
                                                                 {".trn", TranscriptFormat::kTrn},
                                                                 {".stm", TranscriptFormat::kStm}};
    const std::string extension = io::extension_of(path);
    return io::naming_failures(path, [&]() -> Transcript {
        std::string bytes = io::read_whole(path, kLargestTextBytes);
        // whisper.cpp lists tokens, which may be parts of a character.
        const bool has_tokens =
            extension == ".json" && bytes.find("\"transcription\"") != std::string::npos;
        std::string text =
            has_tokens ? text::decode_leniently(bytes) : text::decode(std::move(bytes));
        const std::size_t first = text.find_first_not_of(" \t\r\n", 1);
        if (extension == ".json" ||
            (text.starts_with('{') && first < text.size() && text[first] == '"')) {
            return {{id_of_recording(path), parse_whisper(text)}};
        }
        if (extension == ".textgrid" || is_text_grid(text)) {
            return {{id_of_recording(path), parse_text_grid(text, units)}};
        }
        text = as_table(path, std::move(text));
        return parse_transcript(
            text, formats.contains(extension) ? formats.at(extension) : guess_format(text));
    });
}

void check_transcript_name(const Path& path) {
    static const std::set<std::string> others{".csv",      ".json", ".srt", ".stm",
                                              ".textgrid", ".tsv",  ".vtt"};
    if (others.contains(io::extension_of(path))) {
        throw std::invalid_argument(
            path.string() +
            ": this command writes .ctm, .trn or .txt; `align` writes other formats");
    }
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
