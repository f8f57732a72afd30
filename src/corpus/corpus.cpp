#include "corpus/corpus.h"

#include <algorithm>
#include <set>

#include "corpus/kaldi_layout.h"
#include "corpus/text_files.h"
#include "io/folder.h"
#include "media/media_files.h"
#include "transcript/formats.h"
#include "transcript/punctuation.h"
#include "transcript/text.h"
#include "transcript/timit.h"

namespace leeward::corpus {
namespace {

namespace fs = std::filesystem;
using io::FileError;

/// A folder's files, found by their path without its extension, and by that extension in any case.
class Listing {
public:
    explicit Listing(const Path& folder) {
        for (const Path& name : io::list_files(folder)) {
            if (!name.filename().string().starts_with('.')) {
                files.push_back(folder / name);
                by_stem_[{Path(files.back()).replace_extension(), io::extension_of(name)}] =
                    files.back();
            }
        }
    }

    std::optional<Path> beside(const Path& file, const std::string& extension) const {
        const auto found = by_stem_.find({Path(file).replace_extension(), extension});
        return found == by_stem_.end() ? std::nullopt : std::optional(found->second);
    }

    std::vector<Path> files;

private:
    std::map<std::pair<Path, std::string>, Path> by_stem_;
};

Transcript read_texts(const Path& path) {
    Transcript texts = parse_table(path, [](const std::string& text) {
        return parse_transcript(text, TranscriptFormat::kText);
    });
    keep_spoken_words(texts);
    return texts;
}

Corpus read_timit(const Path& folder, const Listing& listing, Use use) {
    const auto is_under = [&](const Path& file, const std::string& part) {
        return std::ranges::count(file.lexically_relative(folder), part, [](const Path& name) {
                   return text::comparable(name.string());
               }) > 0;
    };
    const auto has = [&](const std::string& part) {
        return std::ranges::any_of(listing.files,
                                   [&](const Path& file) { return is_under(file, part); });
    };
    const std::string wanted = use == Use::kTraining ? "train" : "test";
    const bool has_both = has("train") && has("test");
    Corpus corpus;
    for (const Path& labels : listing.files) {
        // Everyone says the two SA sentences, which would flatter a model.
        if (io::extension_of(labels) != ".phn" ||
            text::comparable(labels.stem().string()).starts_with("sa") ||
            (has_both && !is_under(labels, wanted))) {
            continue;
        }
        const std::string speaker =
            fs::absolute(labels).lexically_normal().parent_path().filename().string();
        const std::string id = text::as_id(speaker + '_' + labels.stem().string());
        corpus.phones[id] = parse_table(labels, timit::parse_phones);
        if (const auto words = listing.beside(labels, ".wrd")) {
            corpus.words[id] = parse_table(*words, timit::parse_words);
        }
        corpus.recordings.push_back(
            {listing.beside(labels, ".wav").value_or(Path(labels).replace_extension(".WAV")),
             {},
             {{id, speaker}}});
    }
    return corpus;
}

bool is_table(const Path& file) {
    const std::string name = text::comparable(file.filename().string());
    return name == "text" || name == "text.txt" || name == "text.tsv" || name == "text.csv" ||
           name.ends_with(".trans.txt");
}

/// Audio files, with tables of `ID WORDS` or a text beside each.
Corpus read_files(const Path& folder, const Listing& listing) {
    std::vector<Path> audio;
    std::map<Path, std::size_t> namesakes;
    for (const Path& file : listing.files) {
        if (!is_table(file) && media::is_media(file)) {
            audio.push_back(file);
            ++namesakes[file.stem()];
        }
    }
    Corpus corpus;
    std::set<std::string> ids;
    std::map<std::pair<Path, std::string>, std::string> local_ids;
    for (const Path& file : audio) {
        const std::string stem = text::as_id(file.stem().string());
        std::string id =
            namesakes[file.stem()] == 1
                ? stem
                : text::as_id(file.lexically_relative(folder).replace_extension().generic_string());
        std::ranges::replace(id, '/', '_');
        if (!ids.insert(id).second) {
            throw FileError(file, "has the same ID as another recording: " + id);
        }
        local_ids[{file.parent_path(), stem}] = id;
        corpus.recordings.push_back({file, {}, {{id, speaker_of(file)}}});
    }
    for (const Path& file : listing.files) {
        for (auto& [name, words] : is_table(file) ? read_texts(file) : Transcript()) {
            const auto local = local_ids.find({file.parent_path(), name});
            const std::string& id = local == local_ids.end() ? name : local->second;
            if (!corpus.words.emplace(id, std::move(words)).second) {
                throw FileError(file, "gives a second text for " + id);
            }
        }
    }
    for (const auto& [file, channel, segments, samples] : corpus.recordings) {
        for (const std::string extension : {".txt", ".lab", ".textgrid"}) {
            if (const auto text = listing.beside(file, extension);
                text && !corpus.words.contains(segments[0].id)) {
                corpus.words[segments[0].id] =
                    spoken_words(extension == ".textgrid" ? read_transcript(*text).begin()->second
                                                          : parse_table(*text, parse_words));
            }
        }
    }
    return corpus;
}

}  // namespace

Corpus read_corpus(const Path& path, Use use) {
    if (!io::is_folder(path)) {
        const std::string id =
            io::is_standard_stream(path) ? "stdin" : text::as_id(path.stem().string());
        return {.recordings = {{path, {}, {{id}}}}};
    }
    if (fs::exists(path / "wav.scp")) {
        return {read_kaldi_recordings(path),
                fs::exists(path / "text") ? read_texts(path / "text") : Transcript()};
    }
    const Listing listing(path);
    const bool is_timit = std::ranges::count(listing.files, ".phn", io::extension_of) > 0;
    return is_timit ? read_timit(path, listing, use) : read_files(path, listing);
}

std::string speaker_of(const Path& file) {
    const std::string stem = file.stem().string();
    const bool is_librispeech = std::ranges::count(stem, '-') == 2 &&
                                stem.find_first_not_of("0123456789-") == std::string::npos;
    return is_librispeech ? stem.substr(0, stem.find('-')) : file.parent_path().string();
}

}  // namespace leeward::corpus
