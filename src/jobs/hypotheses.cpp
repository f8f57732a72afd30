#include "jobs/hypotheses.h"

#include <fmt/format.h>

#include <set>

#include "asr/lexicon.h"
#include "corpus/corpus.h"
#include "corpus/text_files.h"
#include "io/folder.h"
#include "jobs/some_of.h"
#include "transcript/punctuation.h"
#include "transcript/text.h"
#include "transcript/timit.h"

namespace leeward::jobs {
namespace {

using io::FileError;
using io::is_folder;

/// A file of one utterance, which has no ID but its name.
bool is_nameless(const Path& path) {
    return io::extension_of(path) == ".json" || io::extension_of(path) == ".textgrid";
}

Transcript read_folder(const Path& folder, Units units) {
    // Whisper and `align` may each have left their files beside the other's.
    for (const char* extension : {".json", ".textgrid"}) {
        Transcript all;
        for (const Path& name : io::list_files(folder)) {
            if (io::extension_of(name) == extension && !name.filename().string().starts_with('.')) {
                Transcript one = corpus::read_transcript(folder / name, units);
                if (all.merge(one); !one.empty()) {
                    throw FileError(folder / name, "has the same ID as another file");
                }
            }
        }
        if (!all.empty()) {
            return all;
        }
    }
    return corpus::read_corpus(folder, corpus::Use::kTesting).words;
}

Transcript read_as_written(const Text& text, Units units) {
    if (text.given) {
        return *text.given;
    }
    return is_folder(text.path) ? read_folder(text.path, units)
                                : corpus::read_transcript(text.path, units);
}

Transcript read_units(const Text& text, Units units) {
    Transcript transcript = read_as_written(text, units);
    if (units == Units::kWords) {
        keep_spoken_words(transcript);
    }
    return transcript;
}

/// A CTM may hold phones, and X-SAMPA has one that is spelt "?".
Transcript read_voter(const Text& text) {
    Transcript transcript = read_as_written(text, Units::kWords);
    for (auto& [id, words] : transcript) {
        if (!words.empty() && !words[0].time) {
            words = spoken_words(std::move(words));
        }
        std::erase_if(words, [](const Word& word) { return word.text.empty(); });
    }
    return transcript;
}

/// Matches IDs that differ only in case, as SCTK's output has them. When each source is one
/// utterance, a nameless one takes the others' ID.
void match_ids(std::span<Transcript> sources, std::span<const Path> paths) {
    const bool single =
        std::ranges::all_of(sources, [](const Transcript& source) { return source.size() == 1; });
    const auto leader =
        static_cast<std::size_t>(std::ranges::find_if_not(paths, is_nameless) - paths.begin()) %
        paths.size();
    std::map<std::string, std::string> known;
    for (const auto& [id, words] : sources[leader]) {
        known.emplace(text::comparable(id), id);
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        Transcript renamed;
        for (auto& [id, words] : sources[i]) {
            const auto twin =
                single && is_nameless(paths[i]) ? known.begin() : known.find(text::comparable(id));
            const bool takes = twin != known.end() && !sources[leader].contains(id) &&
                               !sources[i].contains(twin->second) &&
                               !renamed.contains(twin->second);
            renamed[takes ? twin->second : id] = std::move(words);
        }
        sources[i] = std::move(renamed);
    }
}

std::vector<Path> paths_of(const RoverJob& job) {
    std::vector<Path> paths;
    std::ranges::transform(job.hypotheses, std::back_inserter(paths), &Text::path);
    return paths;
}

/// Changes each word by `respell`, and drops those that become silence.
void respell_phones(Transcript& transcript,
                    const std::function<std::string(const std::string&)>& respell) {
    for (auto& [id, phones] : transcript) {
        std::ranges::for_each(phones, [&](Word& phone) { phone.text = respell(phone.text); });
        std::erase_if(phones, [](const Word& phone) { return asr::is_silence(phone.text); });
    }
}

void spell_out(const ScoreJob& job, Transcript& reference, Transcript& hypothesis,
               const io::Observer& observer) {
    const asr::Lexicon lexicon = io::naming_failures(
        job.lexicon, [&] { return asr::Lexicon(corpus::read_lexicon(job.lexicon, observer)); });
    std::vector<std::string> unknown;
    std::vector<std::string> left_out;
    for (auto& [id, words] : reference) {
        Words phones;
        for (const Word& word : words) {
            const auto ways = lexicon.find(word.text);
            for (const asr::Phone phone : ways.empty() ? asr::Pronunciation() : ways[0]) {
                phones.push_back(
                    {.text = lexicon.phones()[phone], .channel = word.channel, .turn = word.turn});
            }
            if (word.turn && (word.text.empty() || text::comparable(word.text) == kUnscored)) {
                phones.push_back(word);
            } else if (ways.empty() && !word.text.empty()) {
                unknown.push_back(word.text);
                left_out.push_back(id);
            }
        }
        words = std::move(phones);
    }
    std::size_t count = 0;
    for (const std::string& id : left_out) {
        count += reference.erase(id);
        hypothesis.erase(id);
    }
    if (reference.empty()) {
        throw FileError(job.lexicon, "lacks a word of every utterance: " + some_of(unknown));
    }
    if (count > 0) {
        observer.warn(fmt::format("{} utterances are not scored, since {} lacks {}", count,
                                  job.lexicon.string(), some_of(unknown)));
    }
    // Case may tell phones apart, so a phone changes it only if the lexicon does not have it as it
    // is.
    std::map<std::string, std::string> spellings;
    std::ranges::for_each(lexicon.phones(),
                          [&](const std::string& phone) { spellings[phone] = phone; });
    std::ranges::for_each(lexicon.phones(), [&](const std::string& phone) {
        spellings.emplace(text::comparable(phone), phone);
    });
    for (Transcript* transcript : {&reference, &hypothesis}) {
        respell_phones(*transcript, [&](const std::string& phone) {
            const auto found =
                spellings.find(spellings.contains(phone) ? phone : text::comparable(phone));
            return found == spellings.end() ? phone : found->second;
        });
    }
}

}  // namespace

Transcript voted(const RoverJob& job, const io::Observer& observer) {
    if (job.hypotheses.size() < 2) {
        throw std::invalid_argument("a vote needs at least 2 hypotheses");
    }
    std::vector<Transcript> systems;
    std::ranges::transform(job.hypotheses, std::back_inserter(systems), read_voter);
    match_ids(systems, paths_of(job));
    std::set<std::string> ids;
    for (std::size_t i = 0; i < systems.size(); ++i) {
        for (const auto& [id, words] : systems[i]) {
            ids.insert(id);
            if (job.options.align_by == AlignBy::kTime &&
                !std::ranges::all_of(words,
                                     [](const Word& word) { return word.time.has_value(); })) {
                throw FileError(job.hypotheses[i].path,
                                "has no word times, so it can only be aligned by words");
            }
        }
    }
    for (std::size_t i = 0; i < systems.size(); ++i) {
        if (systems[i].size() < ids.size()) {
            observer.warn(fmt::format(
                "{}: lacks {} of {} utterances, and votes for no word in them",
                job.hypotheses[i].path.string(), ids.size() - systems[i].size(), ids.size()));
        }
    }
    return rover(systems, job.options);
}

void vote(const RoverJob& job, const io::Observer& observer) {
    corpus::check_transcript_name(job.output);
    io::PendingFile output(io::OutputPlan(paths_of(job), job.replace), job.output);
    corpus::write_transcript(output, voted(job, observer));
}

ScoreReport score(const ScoreJob& job, const io::Observer& observer) {
    if (!job.lexicon.empty() && !job.phones) {
        throw std::invalid_argument("--lexicon requires --phones");
    }
    const Units units = job.phones ? Units::kPhones : Units::kWords;
    const bool is_corpus = !job.reference.given && is_folder(job.reference.path);
    corpus::Corpus corpus =
        is_corpus ? corpus::read_corpus(job.reference.path, corpus::Use::kTesting)
                  : corpus::Corpus{.words = read_units(
                                       job.reference, job.lexicon.empty() ? units : Units::kWords)};
    const bool is_timit = job.phones && job.lexicon.empty() && !corpus.phones.empty();
    if (job.phones && job.lexicon.empty() && !is_timit && is_corpus) {
        throw std::invalid_argument("--phones needs --lexicon, unless the corpus is TIMIT");
    }
    std::array sources{std::move(is_timit ? corpus.phones : corpus.words),
                       read_units(job.hypothesis, units)};
    match_ids(sources, std::array{job.reference.path, job.hypothesis.path});
    auto& [reference, hypothesis] = sources;
    if (reference.empty() && is_corpus) {
        throw FileError(job.reference.path, "holds no text");
    }
    if (reference.empty()) {  // an empty file says that nothing was said
        std::ranges::for_each(hypothesis, [&](const auto& entry) { sources[0][entry.first]; });
    }
    if (!job.lexicon.empty()) {
        spell_out(job, reference, hypothesis, observer);
    } else if (job.phones) {
        for (Transcript& source : sources) {
            respell_phones(source, [&](const std::string& phone) {
                return is_timit ? timit::fold_for_scoring(phone) : phone;
            });
        }
    }
    ScoreReport report = io::naming_failures(job.reference.path, [&] {
        return leeward::score(sources[0], sources[1], !job.lexicon.empty());
    });
    if (!hypothesis.empty() && report.unknown.size() == hypothesis.size()) {
        throw FileError(job.hypothesis.path,
                        fmt::format("has none of the IDs in {}; it has {}",
                                    job.reference.path.string(), some_of(report.unknown, 3)));
    }
    if (!report.missing.empty()) {
        observer.warn(fmt::format("{}: lacks {} utterances, whose words count as deletions: {}",
                                  job.hypothesis.path.string(), report.missing.size(),
                                  some_of(report.missing)));
    }
    if (!report.unknown.empty()) {
        observer.warn(fmt::format(
            "{}: has {} utterances that the reference lacks, which are not scored: {}",
            job.hypothesis.path.string(), report.unknown.size(), some_of(report.unknown)));
    }
    return report;
}

}  // namespace leeward::jobs
