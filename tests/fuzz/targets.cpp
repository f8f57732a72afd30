#include "tests/fuzz/targets.h"

#include <fmt/format.h>
#include <unistd.h>

#include "align/aligner.h"
#include "align/printing.h"
#include "align/subtitles.h"
#include "asr/recogniser.h"
#include "corpus/corpus.h"
#include "jobs/cleaners.h"
#include "models/embedded.h"
#include "net/encoder.h"
#include "net/head.h"
#include "net/scout.h"
#include "offline/cleaner.h"
#include "tests/fuzz/containers.h"
#include "tests/helpers.h"
#include "transcript/formats.h"
#include "transcript/punctuation.h"
#include "transcript/rover.h"
#include "transcript/scoring.h"
#include "transcript/spreadsheet.h"
#include "transcript/text.h"
#include "transcript/text_grid.h"
#include "transcript/whisper.h"
#include "wind/methods/choice.h"

namespace leeward::fuzz {
namespace {

namespace fs = std::filesystem;

void insist(bool holds, const char* what) {
    if (!holds) {
        throw std::logic_error(what);
    }
}

std::pair<std::string_view, std::string_view> split_at(std::string_view bytes, char mark) {
    const std::string_view first = bytes.substr(0, bytes.find(mark));
    return {first, bytes.substr(std::min(first.size() + 1, bytes.size()))};
}

/// Models and weights are too large to mutate whole. A patch is three bytes of offset, then what
/// goes there.
std::string patched(std::string_view original, std::string_view patch) {
    std::string bytes(original);
    if (patch.size() > 3) {
        std::size_t offset = 0;
        for (const unsigned char byte : patch.substr(0, 3)) {
            offset = offset << 8U | byte;
        }
        bytes.replace(offset % bytes.size(), patch.size() - 3, patch.substr(3));
    }
    return bytes;
}

const Matrix& short_sound() {
    static const Matrix sound = test::with_wind(test::voice(16000, 0.1), 16000);
    return sound;
}

const std::string& saved_model() {
    static const std::string bytes = test::fixture("version-1.model");
    return bytes;
}

std::string as_table(std::string_view bytes) {
    return text::from_spreadsheet(
        text::decode(std::string(bytes)),
        bytes.size() % 2 == 1 && bytes.find(',') != std::string_view::npos);
}

void recognise_words(const asr::Model& model, std::string_view lexicon, std::string_view arpa) {
    const asr::NGram language(arpa);
    asr::Recogniser(model,
                    {.only = model.members[0].name, .draws = 1, .remove_wind = jobs::remove_wind},
                    {}, asr::Lexicon(lexicon, model.hmm.phones, language.words()), language)
        .recognise(short_sound()[0]);
}

const asr::Model& known_model() {
    static const asr::Model model = asr::parse_model(saved_model());
    return model;
}

void dictionary(std::string_view bytes) {
    const nnsc::Dictionary parsed = nnsc::parse_dictionary(bytes);
    for (const char* name : {"paper", "nnsc"}) {
        MethodOptions options{.name = name, .dictionary = parsed};
        options.separation = {.speech_atoms = 2, .iterations = 2};
        insist(are_plausible(clean({make_method(options)}, short_sound().view(), 8000)[0]),
               "a dictionary that was accepted gives NaN");
    }
}

/// A header's line, then a patch for the fixture's body. The checksum is made to fit.
void model(std::string_view bytes) {
    const auto [header, patch] = split_at(bytes, '\n');
    const std::string_view body = split_at(split_at(saved_model(), '\n').second, '\n').second;
    const std::string rest = std::string(header) + '\n' + patched(body, patch);
    const asr::Model parsed =
        asr::parse_model(bytes.starts_with("leeward") ? std::string(bytes)
                                                      : fmt::format("leeward model 1 {:016x}\n{}",
                                                                    derive_seed(0, rest), rest));
    asr::Recogniser(parsed, {.draws = 1, .remove_wind = jobs::remove_wind}, {})
        .recognise(short_sound()[0]);
    recognise_words(parsed, parsed.lexicon, parsed.word_bigram);
}

void weights(std::string_view bytes) {
    const net::Model parsed(patched(models::net_weights(), bytes));
    Spectrogram noisy(2 * (1 + net::Head::kFramesBefore + net::Head::kFramesAfter), parsed.bins);
    std::ranges::fill(noisy.values(), 1);
    Matrix activations(2, parsed.activations());
    Spectrogram wind(2, parsed.bins);
    std::array<net::Verdict, 2> verdicts{};
    net::Encoder(parsed, 2).encode(noisy.view().row_range(0, 2), activations.view());
    std::array<float, 2> presence{};
    net::Scout(parsed, 2).run(activations.view(), presence);
    for (const net::Stage* stage : {&parsed.causal, &parsed.backward}) {
        net::Trunk(parsed, *stage, 2).run(activations.view(), verdicts);
        net::Head(parsed, *stage, 2)
            .estimate(activations.view(), verdicts, noisy.view(), wind.view());
    }
}

void vote_and_score(const Transcript& transcript, AlignBy by) {
    for (const TranscriptFormat format :
         {TranscriptFormat::kCtm, TranscriptFormat::kTrn, TranscriptFormat::kText}) {
        print_transcript(rover({transcript, {}, transcript}, {.align_by = by}), format);
    }
    insist(score(transcript, transcript, false).total.errors() == 0,
           "a transcript differs from itself");
}

void ctm(std::string_view bytes) {
    vote_and_score(parse_transcript(as_table(bytes), TranscriptFormat::kCtm), AlignBy::kTime);
}

/// With the other formats that have no times: `ID WORDS`, STM, Whisper's JSON and TextGrid.
void trn(std::string_view bytes) {
    const std::string table = as_table(bytes);
    if (is_text_grid(bytes)) {
        vote_and_score({{"id", spoken_words(parse_text_grid(text::decode(std::string(bytes)),
                                                            Units::kWords))}},
                       AlignBy::kWords);
        return;
    }
    vote_and_score(bytes.starts_with("{\"")
                       ? Transcript{{"id", parse_whisper(text::decode(std::string(bytes)))}}
                       : parse_transcript(table, guess_format(table)),
                   AlignBy::kWords);
}

void lexicon(std::string_view bytes) {
    const std::string table = as_table(bytes);
    const asr::Lexicon parsed(table);
    const asr::Sentence sentence(text::split(table), parsed);
    recognise_words(known_model(), table, known_model().word_bigram);
}

void script(std::string_view bytes) {
    aligning::TimedScript timed{aligning::parse_script(text::decode(std::string(bytes)))};
    const auto load = [](std::span<const std::string> words) {
        return std::vector{asr::Lexicon(known_model().lexicon, known_model().hmm.phones, words)};
    };
    const aligning::Vocabulary vocabulary({&timed.script, 1}, known_model(), load);
    const auto audio = [](std::size_t start, std::size_t /*count*/) {
        return short_sound()[0].subspan(start);
    };
    aligning::Aligner(known_model(), {.only = known_model().members[0].name}, vocabulary)
        .align(timed.script, audio, [](double /*fraction*/) {});
    for (std::size_t i = 0; i < timed.script.size(); ++i) {
        const double start = 0.25 * static_cast<double>(i);
        timed.words.push_back({i, {start, timed.seconds = start + 0.2}, 1});
    }
    insist(text::split(print_srt(make_cues(timed))).size() >= timed.sentences().size(),
           "a sentence has no subtitle");
    aligning::print_textgrid({{"id", timed}});
    print_json("id", timed);
}

void arpa(std::string_view bytes) {
    const std::string decoded = text::decode(std::string(bytes));
    const asr::NGram language(decoded);
    asr::NGram::History history = language.start();
    for (const unsigned char byte : bytes) {
        const auto [cost, next] = language.step(history, byte % language.words().size());
        insist(std::isfinite(cost + language.end_cost(next)), "a cost is not finite");
        history = next;
    }
    recognise_words(known_model(), known_model().lexicon, decoded);
}

/// Files, parted by form feeds. The first byte of each chooses its name.
void corpus(std::string_view bytes) {
    static constexpr std::array kNames{
        "wav.scp",         "segments",        "utt2spk",         "text",
        "text.csv",        "a.wav",           "a.txt",           "a.flac",
        "x/a.wav",         "x/a.lab",         "x/1-2.trans.txt", "x/1-2-3.flac",
        "TRAIN/s/SX1.PHN", "TRAIN/s/SX1.WRD", "TEST/s/sx2.phn",  "TEST/s/SA1.PHN"};
    const struct Folder {
        fs::path path = fs::temp_directory_path() / fmt::format("leeward-fuzz-{}", getpid());
        ~Folder() { fs::remove_all(path); }
    } folder;
    fs::create_directories(folder.path);
    for (std::string_view file; !bytes.empty();) {
        if (std::tie(file, bytes) = split_at(bytes, '\f'); !file.empty()) {
            const fs::path path =
                folder.path / kNames.at(static_cast<unsigned char>(file[0] - 'a') % kNames.size());
            fs::create_directories(path.parent_path());
            std::ofstream(path, std::ios::binary) << file.substr(1);
        }
    }
    for (const corpus::Use use : {corpus::Use::kTraining, corpus::Use::kTesting}) {
        for (const corpus::Recording& recording :
             corpus::read_corpus(folder.path, use).recordings) {
            for (const corpus::Segment& segment : recording.segments) {
                insist(segment.span.start >= 0 && segment.span.end >= segment.span.start,
                       "a segment runs backwards");
            }
        }
    }
}

}  // namespace

bool run(std::string_view target, std::string_view bytes) {
    static const std::map<std::string_view, void (*)(std::string_view)> targets{
        {"dictionary", dictionary},
        {"model", model},
        {"weights", weights},
        {"ctm", ctm},
        {"trn", trn},
        {"lexicon", lexicon},
        {"script", script},
        {"arpa", arpa},
        {"corpus", corpus},
        {"mp4", mp4},
        {"wave", wave},
        {"tagged", tagged},
        {"walked", walked}};
    try {
        targets.at(target)(bytes);
    } catch (const std::runtime_error&) {
        return false;
    }
    return true;
}

}  // namespace leeward::fuzz
