#include "jobs/train.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "corpus/text_files.h"
#include "io/scratch_file.h"
#include "io/whole_file.h"
#include "jobs/noise_library.h"
#include "jobs/some_of.h"
#include "jobs/utterances.h"
#include "jobs/voices.h"
#include "media/media_files.h"
#include "transcript/text.h"

namespace leeward::jobs {
namespace {

constexpr double kReadingShare = 0.2;
constexpr std::size_t kLongestSoundSeconds = 120;

asr::MaskChoice parse_mask(const std::string& name, io::OutputPlan& plan) {
    if (name == "none") {
        return {name};
    }
    const std::size_t at = name.rfind('@');
    const std::optional<double> snr_db =
        at == std::string::npos ? std::nullopt : text::number(name.substr(at + 1));
    if (!snr_db || std::abs(*snr_db) > 100 || at == 0) {
        throw std::invalid_argument(
            fmt::format("the mask {} is not none, white@DB, babble@DB or FILE@DB", name));
    }
    const std::string kind = name.substr(0, at);
    asr::MaskChoice choice{name, kind == "white" ? asr::MaskKind::kWhite : asr::MaskKind::kBabble,
                           static_cast<float>(*snr_db)};
    if (kind != "white" && kind != "babble") {
        plan.add_input(kind);
        choice.kind = asr::MaskKind::kRecorded;
        choice.recorded = io::naming_failures(kind, [&] {
            return asr::make_mask(*load_clip(kind, asr::kSampleRate, asr::kMaskSeconds),
                                  choice.snr_db);
        });
    }
    return choice;
}

asr::TrainingOptions options_for(const TrainJob& job, io::OutputPlan& plan) {
    if (job.masks.size() > asr::kMostMembers ||
        std::set(job.masks.begin(), job.masks.end()).size() < job.masks.size()) {
        throw std::invalid_argument(
            fmt::format("give at most {} masks, and each once", asr::kMostMembers));
    }
    if (job.options.multi_style && job.masks.empty()) {
        throw std::invalid_argument("multi-style training needs the masks to train on");
    }
    if (!job.sounds.empty() && !job.masks.empty()) {
        throw std::invalid_argument("--sounds is for the default ensemble, and so excludes --mask");
    }
    asr::TrainingOptions options = job.options;
    for (const std::string& name : job.masks) {
        options.masks.push_back(parse_mask(name, plan));
    }
    return options;
}

/// Returns how many could not be used. Throws if that is all of them.
std::size_t add_sounds(const Path& folder, const std::vector<Path>& files, asr::TrainingSet& set,
                       const io::Observer& observer) {
    const auto add = [&](std::size_t i, const io::Observer& /*observer*/) {
        set.add_sound(files[i].string(),
                      *load_clip(files[i], asr::kSampleRate, kLongestSoundSeconds));
    };
    const std::vector<std::string> failures = for_each_item(files, OnFailure::kWarn, add, observer);
    if (!files.empty() && !set.has_sounds()) {
        throw io::FileError(folder, "holds no sound that can be used");
    }
    return files.size() - static_cast<std::size_t>(std::ranges::count(failures, ""));
}

/// Each phone is a word.
std::string lexicon_of_phones(const Transcript& phones) {
    std::set<std::string> lines;
    for (const auto& [id, words] : phones) {
        std::ranges::for_each(
            words, [&](const Word& phone) { lines.insert(phone.text + ' ' + phone.text + '\n'); });
    }
    return std::accumulate(lines.begin(), lines.end(), std::string());
}

void list_unknown_words(const TrainJob& job, const Transcript& transcript,
                        const asr::Lexicon& lexicon, const io::Observer& observer) {
    std::map<std::string, std::size_t> counts;
    std::size_t total = 0;
    std::size_t unknown = 0;
    for (const auto& [id, words] : transcript) {
        for (const Word& word : words) {
            ++total;
            if (lexicon.find(word.text).empty()) {
                ++counts[word.text];
                ++unknown;
            }
        }
    }
    std::vector<std::string> words;
    std::ranges::for_each(counts, [&](const auto& entry) { words.push_back(entry.first); });
    std::ranges::stable_sort(words, std::greater(),
                             [&](const std::string& word) { return counts[word]; });
    if (2 * unknown > total) {
        throw io::FileError(job.lexicon,
                            "lacks most of the corpus's words, such as " + some_of(words));
    }
    if (!words.empty()) {
        observer.warn(fmt::format("{}: lacks {} words, which are aligned as garbage: {}",
                                  job.lexicon.string(), words.size(), some_of(words, 2000)));
    }
}

}  // namespace

Tally train(const TrainJob& job, const io::Observer& observer) {
    io::OutputPlan plan({job.lexicon, job.corpus / "text"}, job.replace);
    const asr::TrainingOptions options = options_for(job, plan);
    corpus::Corpus corpus = corpus::read_corpus(job.corpus, corpus::Use::kTraining);
    for (const corpus::Recording& recording : corpus.recordings) {
        plan.add_input(recording.path);
    }
    std::vector<Path> sounds;
    for (const Path& name :
         job.sounds.empty() ? std::vector<Path>() : media::list_media(job.sounds)) {
        plan.add_input(sounds.emplace_back(job.sounds / name));
    }
    io::PendingFile output(plan, job.output);
    if (job.lexicon.empty() && corpus.phones.empty()) {
        throw std::invalid_argument("give --lexicon; only TIMIT trains without one");
    }
    const Transcript& transcript = job.lexicon.empty() ? corpus.phones : corpus.words;
    keep_transcribed(job.corpus, corpus.recordings, transcript, observer);
    std::string lexicon_text = job.lexicon.empty() ? lexicon_of_phones(transcript)
                                                   : corpus::read_lexicon(job.lexicon, observer);
    const asr::Lexicon lexicon =
        io::naming_failures(job.lexicon, [&] { return asr::Lexicon(lexicon_text); });
    list_unknown_words(job, transcript, lexicon, observer);

    io::ScratchFile storage(output.is_file() ? job.output : "model");
    asr::TrainingSet set(storage);
    const std::size_t failed_sounds = add_sounds(job.sounds, sounds, set, observer.step(0, 0));
    const std::map<std::string, std::string> voices = voices_of(corpus.recordings);
    Tally tally = for_each_utterance(
        corpus.recordings, LongAudio::kRefuse,
        [&](const Piece& piece) {
            std::string words;
            std::ranges::for_each(transcript.at(piece.segment->id),
                                  [&](const Word& word) { words += word.text + ' '; });
            set.add(
                {piece.segment->id, piece.segment->speaker, words, voices.at(piece.segment->id)},
                piece.samples);
        },
        observer.step(0, kReadingShare));
    tally.failed += failed_sounds;
    corpus = {};

    const asr::Model model = io::naming_failures(job.corpus, [&] {
        return asr::train(set, lexicon, std::move(lexicon_text), options,
                          observer.step(kReadingShare, 1).progress);
    });
    std::vector<std::string> unaligned;
    for (const asr::TrainingSet::Utterance& utterance : set.utterances()) {
        if (!utterance.aligned) {
            unaligned.push_back(utterance.id);
        }
    }
    if (!unaligned.empty()) {
        observer.warn(fmt::format("{}: left out, since the audio does not fit the text: {}",
                                  job.corpus.string(), some_of(unaligned)));
    }
    io::write_whole(output, asr::serialise(model));
    return tally;
}

}  // namespace leeward::jobs
