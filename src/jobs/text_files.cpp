#include "jobs/text_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "media/whole_file.h"
#include "transcript/formats.h"
#include "transcript/spreadsheet.h"
#include "transcript/text.h"

namespace leeward::jobs {

std::string extension_of(const Path& path) {
    std::string extension = path.extension().string();
    std::ranges::transform(extension, extension.begin(),
                           [](unsigned char c) { return std::tolower(c); });
    return extension;
}

namespace {

std::string as_table(const Path& path, std::string text) {
    return text::from_spreadsheet(std::move(text), extension_of(path) == ".csv");
}

}  // namespace

std::string read_table(const Path& path) { return as_table(path, read_text(path)); }

std::string read_text(const Path& path) {
    return media::naming_failures(
        path, [&] { return text::decode(media::read_whole(path, kLargestTextBytes)); });
}

Transcript read_transcript(const Path& path) {
    const std::string extension = extension_of(path);
    return media::naming_failures(path, [&]() -> Transcript {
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

void write_transcript(media::PendingFile& file, const Transcript& transcript) {
    const std::string extension = extension_of(file.path());
    const TranscriptFormat untimed =
        extension == ".trn" ? TranscriptFormat::kTrn : TranscriptFormat::kText;
    media::write_whole(file, print_transcript(transcript, extension == ".trn" || extension == ".txt"
                                                              ? untimed
                                                              : TranscriptFormat::kCtm));
}

std::string some_of(const std::vector<std::string>& names, std::size_t most) {
    const std::span shown(names.data(), std::min(names.size(), most));
    return fmt::format("{}{}", fmt::join(shown, " "),
                       names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

}  // namespace leeward::jobs
