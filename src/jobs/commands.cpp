#include "jobs/commands.h"

#include <sstream>

namespace leeward::jobs {
namespace {

using Kind = Option::Kind;

template <class Value>
void add_control(OptionTable& table, ControlNumber number, Value& value) {
    const Control& control = kControls[number];
    table.number(control.symbol, value, {0, control.most}, control.help);
}

void add_times(OptionTable& table, std::string name, Times& times, std::string help) {
    const auto store = [&times](const Option::Value& value) {
        if (const auto* range = std::get_if<Interval>(&value)) {
            times.add(*range);
        } else {
            times.add(std::get<std::string>(value));
        }
    };
    Option& option = table.add({std::move(name), std::move(help), Kind::kTimes, store});
    option.placeholder = "RANGES";
    option.repeats = true;
}

void add_learning(OptionTable& table, nnsc::LearningOptions& options) {
    table.number("gamma", options.gamma, {0.1, nnsc::kMostGamma}, "Exponent of the spectrogram");
    table.number("dictionary-sparsity", options.sparsity, {0, 1000},
                 "lambda_n: sparsity while the noise is learned");
    table.number("wind-atoms", options.atoms, {1, nnsc::kMostAtoms},
                 "N_n: spectra in the noise dictionary");
}

template <class Rule>
void add_stopping_rule(OptionTable& table, Rule& rule) {
    table.number("iterations", rule.iterations, {1, 100000}, "The most that the solver runs");
    table.number("tolerance", rule.tolerance, {0, 1},
                 "Stop when the error changes by less than this share; 0 runs all iterations");
}

void add_sparse_coding(OptionTable& table, CleaningOptions& cleaning) {
    const std::size_t first = table.options.size();
    nnsc::SeparationOptions& separation = cleaning.method.separation;
    table.path("dictionary", cleaning.dictionary, "Your own noise, from `leeward learn`");
    add_learning(table, cleaning.method.learning);
    table.number("speech-atoms", separation.speech_atoms, {1, nnsc::kMostAtoms},
                 "N_s: spectra learned from the noisy signal");
    table.number("speech-sparsity", separation.speech_sparsity, {0, 1000},
                 "l_s: sparsity of the speech's code");
    table.number("wind-sparsity", separation.wind_sparsity, {0, 1000},
                 "l_n: sparsity of the wind's code");
    add_stopping_rule(table, separation);
    add_seed(table, cleaning.method.seed);
    for (Option& option : std::span(table.options).subspan(first)) {
        option.group = "Sparse coding (nnsc and paper)";
    }
}

}  // namespace

Option& add_output(OptionTable& table, Path& output, bool& replace, std::string help) {
    table.flag("force", replace, "Replace outputs that exist").letter = 'f';
    Option& option = table.path("output", output, std::move(help));
    option.letter = 'o';
    return option;
}

void add_seed(OptionTable& table, std::uint64_t& seed) {
    table.number("seed", seed, {}, "For the random numbers").range.reset();
}

void add_part(OptionTable& table, io::Part& part) {
    const auto store = [&part](const Option::Value& value) {
        std::size_t number = 0;
        char slash = 0;
        std::istringstream in(std::get<std::string>(value));
        const bool is_read = in >> number >> slash >> part.count && in.eof() && slash == '/';
        if (!is_read || number == 0 || number > part.count || part.count > 1000000) {
            throw std::invalid_argument("give I/N, from 1/N to N/N");
        }
        part.index = number - 1;
    };
    table
        .add({"part", "Take one of N shares of a folder, to spread it over machines", Kind::kText,
              store})
        .placeholder = "I/N";
}

void add_threads(OptionTable& table, int& threads) {
    table.number("threads", threads, {1, 1024}, "Default: one for each core").usual.clear();
}

OptionTable options_of(CleanJob& job) {
    OptionTable table{"clean", "Remove wind from audio or video files, or folders of them"};
    CleaningOptions& cleaning = job.cleaning;
    table.paths("IN", job.paths.inputs, "Files, folders, or - for standard input");
    add_output(table, job.paths.output, job.paths.replace, "Default: NAME.clean.EXT beside IN");
    table.text("method", cleaning.method.name, "Default: net, or nnsc with a dictionary")
        .choices.assign(kMethodNames.begin(), kMethodNames.end());
    table.flag("live", cleaning.method.live, "Use the causal network, with its delay taken out");
    add_control(table, kStrength, cleaning.strength);
    add_control(table, kLimit, cleaning.limit_db);
    add_control(table, kSensitivity, cleaning.sensitivity);
    add_times(table, "only", cleaning.only,
              "Clean only these times, whatever the gate says: 12-15,1:02-1:10, or a label file");
    add_times(table, "keep", cleaning.keep, "Leave these times alone");
    table.choice("channels", cleaning.channels,
                 {{"together", Channels::kTogether}, {"apart", Channels::kApart}},
                 "Whether they are microphones of one scene. Default: by the file");
    table.choice("for", cleaning.for_asr, {{"listening", false}, {"asr", true}}, "The preset");
    table.path("oracle", cleaning.oracle,
               "For subtract: the clean signal, or labels of its speech in a .txt");
    table.path("removed", job.paths.removed, "Also write what was taken out");
    table.path("report", job.report,
               "Also write a page with spectrograms and a player, or a folder of pages");
    add_part(table, job.paths.part);
    add_sparse_coding(table, cleaning);
    return table;
}

OptionTable options_of(LearnJob& job) {
    OptionTable table{"learn", "Learn a dictionary from recordings of a noise alone"};
    table.paths("WIND", job.recordings, "Files or folders");
    add_output(table, job.output, job.replace, "The dictionary").required = true;
    const auto store_span = [&job](const Option::Value& value) {
        const auto* range = std::get_if<Interval>(&value);
        job.span =
            range != nullptr ? checked_range(*range) : parse_range(std::get<std::string>(value));
    };
    table.add({"span", "The seconds to use in each file", Kind::kTimes, store_span}).placeholder =
        "START-END";
    add_learning(table, job.options);
    add_stopping_rule(table, job.stop);
    add_seed(table, job.seed);
    return table;
}

OptionTable options_of(DetectJob& job) {
    OptionTable table{"detect", "Say which recordings have wind, where, and how much"};
    table.paths("IN", job.inputs, "Files or folders");
    add_control(table, kSensitivity, job.sensitivity);
    table.path("labels", job.labels, "Also write one file's gusts as Audacity labels");
    table.flag("force", job.replace, "Replace labels that exist").letter = 'f';
    return table;
}

OptionTable options_of(MixJob& job) {
    OptionTable table{"mix", "Add noise to a file, or a folder of them"};
    table.paths("IN", job.paths.inputs, "A file or a folder").repeats = false;
    table.text("noise", job.options.noise, "white, wind, babble:FOLDER, talker:FOLDER or a file")
        .required = true;
    Option& snr =
        table.number("snr", job.options.snr_db, {-100, 150}, "Signal-to-noise ratio in dB");
    snr.required = true;
    snr.usual.clear();
    add_output(table, job.paths.output, job.paths.replace, "A file or a folder, as IN is")
        .required = true;
    add_seed(table, job.options.seed);
    add_part(table, job.paths.part);
    return table;
}

OptionTable options_of(CompareJob& job) {
    OptionTable table{"compare", "Measure SNR, segmental SNR and SI-SDR"};
    table.path("CLEAN", job.clean, "A file or a folder");
    table.path("PROCESSED", job.processed, "Likewise");
    return table;
}

OptionTable options_of(RoverJob& job) {
    OptionTable table{"rover", "Vote over several recognisers' outputs"};
    table.paths(
        "HYP", [&job](Path path) { job.hypotheses.push_back({std::move(path)}); },
        "Two or more: CTM, trn, lines of ID WORDS, or Whisper's JSON (a file or a folder)");
    add_output(table, job.output, job.replace, kTranscriptHelp);
    table.choice("align", job.options.align_by,
                 {{"words", AlignBy::kWords}, {"time", AlignBy::kTime}},
                 "What lines the hypotheses up");
    table.choice("vote", job.options.vote,
                 {{"count", Vote::kCount},
                  {"confidence", Vote::kMeanConfidence},
                  {"max-confidence", Vote::kHighestConfidence}},
                 "What picks a word");
    table.number("alpha", job.options.alpha, {0, 1}, "With confidences: the weight of the count");
    table.number("null-confidence", job.options.null_confidence, {0, 1}, "Of a vote for no word");
    return table;
}

OptionTable options_of(ScoreJob& job) {
    OptionTable table{"score", "Count a recogniser's errors"};
    table.path("REF", job.reference.path, "A corpus or a transcript");
    table.path("HYP", job.hypothesis.path, "Anything that rover takes");
    table.flag("phones", job.phones, "Score phones, without silence");
    table.path("lexicon", job.lexicon,
               "With --phones: its first pronunciations are the reference's phones");
    return table;
}

}  // namespace leeward::jobs
