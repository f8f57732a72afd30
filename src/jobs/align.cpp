#include "jobs/align.h"

#include <fmt/format.h>

#include <mutex>

#include "align/aligner.h"
#include "align/subtitles.h"
#include "corpus/mono_reader.h"
#include "corpus/text_files.h"
#include "jobs/align_output.h"
#include "transcript/text.h"

namespace leeward::jobs {
namespace {

using aligning::Aligner;
using aligning::clock_time;
using aligning::Script;
using aligning::TimedScript;
using aligning::Vocabulary;

constexpr std::size_t kMostMismatchesNamed = 200;
constexpr std::size_t kQuotedWords = 5;  ///< From each end of a passage.

Script read_script(const AlignJob& job, const Path& name) {
    const std::string extension = io::extension_of(job.text);
    const bool is_transcript =
        std::ranges::count(std::array{".textgrid", ".ctm", ".trn", ".stm", ".json"}, extension) > 0;
    return io::naming_failures(name, [&] {
        Script script;
        if (!is_transcript) {
            script = aligning::parse_script(job.script ? text::decode(*job.script)
                                                       : corpus::read_text(job.text));
        } else if (const Transcript all = corpus::read_transcript(job.text); all.size() > 1) {
            throw std::runtime_error("has the words of several recordings");
        } else if (!all.empty()) {
            script = aligning::script_of(all.begin()->second);
        }
        if (script.empty()) {
            throw std::runtime_error("holds no words");
        }
        return script;
    });
}

/// The job's own lexicon comes before the model's.
Vocabulary::Loader lexicons_for(const AlignJob& job, const asr::Model& model,
                                const io::Observer& observer) {
    std::vector<std::pair<Path, std::string>> texts;
    if (!job.lexicon.empty()) {
        texts.emplace_back(job.lexicon, corpus::read_lexicon(job.lexicon, observer));
    }
    return [&, texts = std::move(texts)](std::span<const std::string> words) {
        std::vector<asr::Lexicon> lexicons;
        const auto add = [&](const Path& name, std::string_view text) {
            io::naming_failures(name,
                                [&] { lexicons.emplace_back(text, model.hmm.phones, words); });
        };
        std::ranges::for_each(texts, [&](const auto& own) { add(own.first, own.second); });
        add(job.model, model.lexicon);
        return lexicons;
    };
}

std::string quoted(const Script& script, aligning::Passage passage) {
    const auto [first, end] = passage;
    return '"' +
           (end - first <= 2 * kQuotedWords + 2
                ? written(script, first, end)
                : written(script, first, first + kQuotedWords) + " ... " +
                      written(script, end - kQuotedWords, end)) +
           '"';
}

/// In the order of the recording.
void name_mismatches(const TimedScript& timed, const Path& name, const io::Observer& observer) {
    std::vector<std::pair<double, std::string>> messages;
    for (const aligning::Passage passage : timed.unsaid()) {
        const auto next =
            std::ranges::lower_bound(timed.words, passage.first, {}, &aligning::TimedWord::number);
        const double time = next == timed.words.begin() ? 0 : next[-1].time.end;
        const std::size_t line = timed.script[passage.first].line;
        messages.emplace_back(time, fmt::format("{}not heard at {}, and left out: {}",
                                                line == 0 ? "" : fmt::format("line {}: ", line),
                                                clock_time(time), quoted(timed.script, passage)));
    }
    for (const auto [start, end] : timed.unscripted) {
        messages.emplace_back(start, fmt::format("has no words for the sound from {} to {}",
                                                 clock_time(start), clock_time(end)));
    }
    std::ranges::sort(messages);
    if (messages.size() > kMostMismatchesNamed + 1) {
        messages[kMostMismatchesNamed].second =
            fmt::format("has {} more mismatches; JSON output lists all",
                        messages.size() - kMostMismatchesNamed);
        messages.resize(kMostMismatchesNamed + 1);
    }
    for (const auto& [time, message] : messages) {
        observer.warn(io::about(name, message));
    }
}

Alignments align_recording(const AlignJob& job, const asr::Model& model,
                           const corpus::Recording& recording, const io::Observer& observer) {
    const Path name = job.script ? "the script" : job.text;
    Script script = read_script(job, name);
    corpus::MonoReader reader(recording);
    const Vocabulary vocabulary({&script, 1}, model, lexicons_for(job, model, observer));
    std::optional<TimedScript> timed = io::naming_failures(recording.path, [&] {
        return Aligner(model, job.ensemble, vocabulary)
            .align(
                std::move(script),
                [&](std::size_t start, std::size_t count) { return reader.read(start, count); },
                observer.progress);
    });
    if (!timed) {
        throw io::FileError(name, "is not what is said in " + recording.path.string());
    }
    name_mismatches(*timed, name, observer);
    Alignments result{.tally = {.done = 1}};
    result.scripts[recording.segments[0].id] = std::move(*timed);
    return result;
}

/// A model of TIMIT's phones knows them as its words.
bool takes_phones_as_words(const Vocabulary::Loader& load, const asr::Model& model,
                           const Transcript& phones) {
    if (phones.empty()) {
        return false;
    }
    std::vector<std::string> names;
    std::ranges::transform(phones.begin()->second, std::back_inserter(names), &Word::text);
    const asr::Lexicon lexicon = load(names)[0];
    return std::ranges::all_of(names, [&](const std::string& name) {
        const auto ways = lexicon.find(name);
        return !ways.empty() && model.hmm.phones[ways[0][0]] == name;
    });
}

Alignments align_corpus(const AlignJob& job, const asr::Model& model, corpus::Corpus& corpus,
                        const io::Observer& observer) {
    const Vocabulary::Loader load = lexicons_for(job, model, observer);
    const Transcript& text =
        takes_phones_as_words(load, model, corpus.phones) ? corpus.phones : corpus.words;
    keep_transcribed(job.input, corpus.recordings, text, observer);
    std::vector<Script> scripts;
    std::map<std::string, std::size_t> numbers;
    for (const auto& [id, words] : text) {
        numbers[id] = scripts.size();
        scripts.push_back(aligning::script_of(words));
    }
    const Vocabulary vocabulary(scripts, model, load);
    const Aligner aligner(model, job.ensemble, vocabulary);
    Alignments result;
    std::mutex mutex;
    const auto align_one = [&](const Piece& piece) {
        const auto audio = [&](std::size_t start, std::size_t count) {
            const std::span rest = std::span(piece.samples).subspan(start);
            return rest.first(std::min(count, rest.size()));
        };
        std::optional<TimedScript> timed = aligner.align(
            std::move(scripts[numbers.at(piece.segment->id)]), audio, [](double /*fraction*/) {});
        if (!timed) {
            throw std::runtime_error("the audio does not fit its text");
        }
        const std::scoped_lock lock(mutex);
        result.scripts[piece.segment->id] = std::move(*timed);
    };
    result.tally = for_each_utterance(corpus.recordings, LongAudio::kRefuse, align_one, observer);
    for (const auto& [id, timed] : result.scripts) {
        name_mismatches(timed, "the text of " + id, observer);
    }
    return result;
}

}  // namespace

Alignments aligned(const AlignJob& job, const asr::Model& model, corpus::Corpus corpus,
                   const io::Observer& observer) {
    const bool has_script = job.script || !job.text.empty();
    if (is_for_folder(job, corpus) && has_script) {
        throw std::invalid_argument("--text is for one recording; a folder holds its own text");
    }
    if (!io::is_folder(job.input) && !has_script && std::filesystem::exists(job.input)) {
        throw std::invalid_argument(io::about(job.input, "give its script with --text FILE"));
    }
    if (io::is_standard_stream(job.input) && io::is_standard_stream(job.text)) {
        throw std::invalid_argument("the recording and its script cannot share standard input");
    }
    return has_script ? align_recording(job, model, corpus.recordings[0], observer)
                      : align_corpus(job, model, corpus, observer);
}

Tally align(const AlignJob& job, const io::Observer& observer) {
    corpus::Corpus corpus = read_recordings(job.input, {});
    AlignOutput output(job, corpus);
    const Alignments result = aligned(job, load_model(job.model), std::move(corpus), observer);
    output.write(result.scripts);
    return result.tally;
}

}  // namespace leeward::jobs
