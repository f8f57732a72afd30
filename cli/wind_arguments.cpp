#include <charconv>

#include "cli/options.h"

namespace leeward::cli {
namespace {

void add_learning_options(CLI::App& command, nnsc::LearningOptions& options,
                          const std::string& group) {
    command.add_option("--gamma", options.gamma, "Exponent of the spectrogram")
        ->check(within(0.1, nnsc::kMostGamma))
        ->group(group);
    command
        .add_option("--dictionary-sparsity", options.sparsity,
                    "lambda_n: sparsity while the noise is learned")
        ->check(within(0, 1000))
        ->group(group);
    command.add_option("--wind-atoms", options.atoms, "N_n: spectra in the noise dictionary")
        ->check(within(1, nnsc::kMostAtoms))
        ->group(group);
}

template <class Iterations, class Tolerance>
void add_stopping_rule(CLI::App& command, Iterations& iterations, Tolerance& tolerance,
                       const std::string& group) {
    command.add_option("--iterations", iterations, "The most that the solver runs")
        ->check(within(1, 100000))
        ->group(group);
    command
        .add_option("--tolerance", tolerance,
                    "Stop when the error changes by less than this share; 0 runs all iterations")
        ->check(within(0, 1))
        ->group(group);
}

void describe(CLI::App& command, Clean& call) {
    jobs::CleanJob& clean = call.job;
    command.description("Remove wind from an audio or video file, or a folder of them");
    add_paths(command, "IN", clean.paths.inputs, "Files, folders, or - for standard input")
        ->required();
    add_path(command, "-o,--output", clean.paths.output, "Default: NAME.clean.EXT beside IN");
    add_force(command, clean.paths.replace);
    command.add_flag("--json", call.json, "Print what was done to each file as JSON");
    command
        .add_option("--method", clean.cleaning.method.name,
                    "Default: net, or nnsc with a dictionary")
        ->check(CLI::IsMember(std::vector<std::string>(kMethodNames.begin(), kMethodNames.end())));
    command.add_flag("--live", clean.cleaning.method.live,
                     "Use the causal network, with its delay taken out");
    const auto add_control = [&](ControlNumber number, auto& value, double most) {
        command
            .add_option(std::string("--") + kControls[number].symbol, value, kControls[number].help)
            ->check(within(0, most));
    };
    add_control(kStrength, clean.cleaning.strength, kControls[kStrength].most);
    add_control(kLimit, clean.cleaning.limit_db, 1000);
    add_choice(command, "--for", clean.cleaning.for_asr, {{"listening", false}, {"asr", true}},
               "The preset. Default: listening");
    add_path(command, "--oracle", clean.cleaning.oracle,
             "For subtract: the clean signal, or labels of its speech in a .txt");
    add_path(command, "--removed", clean.paths.removed, "Also write what was taken out");
    add_path(command, "--report", clean.report,
             "Also write a page with spectrograms and a player, or a folder of pages");
    add_part(command, clean.paths.part);

    const std::string group = "Sparse coding (nnsc and paper)";
    nnsc::SeparationOptions& separation = clean.cleaning.method.separation;
    add_path(command, "--dictionary", clean.cleaning.dictionary,
             "Your own noise, from `leeward learn`")
        ->group(group);
    add_learning_options(command, clean.cleaning.method.learning, group);
    command
        .add_option("--speech-atoms", separation.speech_atoms,
                    "N_s: spectra learned from the noisy signal")
        ->check(within(1, nnsc::kMostAtoms))
        ->group(group);
    command
        .add_option("--speech-sparsity", separation.speech_sparsity,
                    "l_s: sparsity of the speech's code")
        ->check(within(0, 1000))
        ->group(group);
    command
        .add_option("--wind-sparsity", separation.wind_sparsity, "l_n: sparsity of the wind's code")
        ->check(within(0, 1000))
        ->group(group);
    add_stopping_rule(command, separation.iterations, separation.tolerance, group);
    add_seed(command, clean.cleaning.method.seed);
}

void parse_span(const std::string& text, jobs::LearnJob& learn) {
    const char* end = text.data() + text.size();
    const auto start = std::from_chars(text.data(), end, learn.start_seconds);
    bool valid = start.ec == std::errc() && start.ptr != end && *start.ptr == '-';
    if (valid) {
        const auto stop = std::from_chars(start.ptr + 1, end, learn.end_seconds);
        valid = stop.ec == std::errc() && stop.ptr == end;
    }
    if (!(valid && learn.start_seconds >= 0 && learn.start_seconds < learn.end_seconds)) {
        throw CLI::ValidationError("--span", "give START-END in seconds, such as 2.5-10");
    }
}

void describe(CLI::App& command, jobs::LearnJob& learn) {
    command.description("Learn a dictionary from recordings of a noise alone");
    add_paths(command, "WIND", learn.recordings, "Files or folders")->required();
    add_path(command, "-o,--output", learn.output, "The dictionary")->required();
    add_force(command, learn.replace);
    command
        .add_option_function<std::string>(
            "--span", [&learn](const std::string& text) { parse_span(text, learn); },
            "The seconds to use in each file")
        ->type_name("START-END");
    add_learning_options(command, learn.options, "Options");
    add_stopping_rule(command, learn.stop.iterations, learn.stop.tolerance, "Options");
    add_seed(command, learn.seed);
}

void describe(CLI::App& command, Detect& detect) {
    command.description("Say which recordings have wind, where, and how much");
    add_paths(command, "IN", detect.job.inputs, "Files or folders")->required();
    command.add_flag("--json", detect.json, "Print JSON, with every gust");
    add_path(command, "--labels", detect.job.labels,
             "Also write one file's gusts as Audacity labels");
    add_force(command, detect.job.replace);
}

void describe(CLI::App& command, Mix& mix) {
    command.description("Add noise to a file, or a folder of them");
    add_path(command, "IN", mix.paths.inputs.emplace_back(), "A file or a folder")->required();
    command
        .add_option("--noise", mix.options.noise,
                    "white, wind, babble:FOLDER, talker:FOLDER or a file")
        ->required();
    command.add_option("--snr", mix.options.snr_db, "Signal-to-noise ratio in dB")
        ->required()
        ->check(within(-100, 150));
    add_path(command, "-o,--output", mix.paths.output, "A file or a folder, as IN is")->required();
    add_force(command, mix.paths.replace);
    add_seed(command, mix.options.seed);
    add_part(command, mix.paths.part);
}

void describe(CLI::App& command, Compare& compare) {
    command.description("Measure SNR, segmental SNR and SI-SDR");
    add_path(command, "CLEAN", compare.clean, "A file or a folder")->required();
    add_path(command, "PROCESSED", compare.processed, "Likewise")->required();
    command.add_flag("--json", compare.json, "Print JSON");
}

}  // namespace

void add_wind_commands(CLI::App& app, Call& call) {
    add_command<Clean>(app, "clean", describe, call);
    add_command<jobs::LearnJob>(app, "learn", describe, call);
    add_command<Detect>(app, "detect", describe, call);
    add_command<Mix>(app, "mix", describe, call);
    add_command<Compare>(app, "compare", describe, call);
}

}  // namespace leeward::cli
