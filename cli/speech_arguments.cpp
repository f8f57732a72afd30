#include "cli/options.h"

namespace leeward::cli {
namespace {

void describe(CLI::App& command, jobs::TrainJob& job) {
    command.description("Train a recogniser on recordings and their text");
    add_path(command, "CORPUS", job.corpus, "A folder")->required();
    add_path(command, "--lexicon", job.lexicon, "Lines of WORD PHONES; TIMIT needs none");
    add_path(command, "-o,--output", job.output, "The model")->required();
    add_force(command, job.replace);
    command
        .add_option("--mask", job.masks,
                    "One recogniser for each: none, white@20, babble@15 or FILE@10. "
                    "Default: an ensemble that chooses by itself")
        ->type_name("KIND@DB")
        ->allow_extra_args(false);
    command.add_flag("--multi-style", job.options.multi_style,
                     "Train one recogniser on all the masks' noises, and add none in use");
    add_choice(command, "--context", job.options.triphones, {{"triphone", true}, {"none", false}},
               "Default: triphone");
    command
        .add_option("--gaussians", job.options.gaussians,
                    "In each state. Default: 12, or 15 without context")
        ->check(within(1, asr::kMostGaussians));
    command
        .add_option("--states", job.options.states,
                    "Tied triphone states. Default: by the corpus's size")
        ->check(within(1, asr::kMostStates));
    add_seed(command, job.options.seed);
}

void add_transcript_output(CLI::App& command, Path& output, bool& replace) {
    add_path(command, "-o,--output", output,
             "CTM, or by its extension .trn or .txt. Default: standard output");
    add_force(command, replace);
}

/// Returns --phones.
CLI::Option* add_hearing(CLI::App& command, jobs::AlignJob& job, const std::string& input,
                         const std::string& help) {
    add_path(command, "MODEL", job.model, "From `leeward train`")->required();
    add_path(command, input, job.input, help)->required();
    add_transcript_output(command, job.output, job.replace);
    add_path(command, "--lexicon", job.lexicon, "Default: the one that the model was trained with");
    command.add_option("--only", job.ensemble.only, "Run one member of the model")
        ->type_name("KIND@DB");
    command.add_flag_callback(
        "--no-mask", [&job] { job.ensemble.masks = false; }, "Leave the masking noise out");
    command.add_option("--draws", job.ensemble.draws, "Of each mask, with their scores averaged")
        ->check(within(1, 64))
        ->capture_default_str();
    return command.add_flag("--phones", job.phones, "Give phones, not words");
}

void describe(CLI::App& command, jobs::RecognizeJob& job) {
    command.description("Turn speech into words or phones");
    CLI::Option* phones =
        add_hearing(command, job, "IN", "A file, a corpus, or - for standard input");
    add_path(command, "--lm", job.language_model,
             "An ARPA model of words. Default: a bigram of the training text")
        ->excludes(phones);
    command.add_option("--lm-scale", job.search.lm_scale, "The language model's weight")
        ->check(within(0, 1000));
    command.add_option("--penalty", job.search.penalty, "For each word or phone; more gives fewer")
        ->check(within(-1000, 1000));
    command.add_option("--beam", job.search.beam, "Wider is slower and surer")
        ->check(within(10, 100000));
    add_part(command, job.part);
}

void describe(CLI::App& command, jobs::AlignJob& job) {
    command.description("Find when each word of a known text is said");
    add_hearing(command, job, "CORPUS", "A folder of recordings with their text");
}

void describe(CLI::App& command, jobs::RoverJob& job) {
    command.description("Vote over several recognisers' outputs");
    add_paths(command, "HYP", job.hypotheses,
              "CTM, trn, lines of ID WORDS, or Whisper's JSON (a file or a folder)")
        ->required()
        ->expected(2, -1);
    add_transcript_output(command, job.output, job.replace);
    add_choice(command, "--align", job.options.align_by,
               {{"words", AlignBy::kWords}, {"time", AlignBy::kTime}}, "Default: words");
    add_choice(command, "--vote", job.options.vote,
               {{"count", Vote::kCount},
                {"confidence", Vote::kMeanConfidence},
                {"max-confidence", Vote::kHighestConfidence}},
               "Default: count");
    command.add_option("--alpha", job.options.alpha, "With confidences: the weight of the count")
        ->check(within(0, 1))
        ->capture_default_str();
    command.add_option("--null-confidence", job.options.null_confidence, "Of a vote for no word")
        ->check(within(0, 1))
        ->capture_default_str();
}

void describe(CLI::App& command, Score& score) {
    command.description("Count a recogniser's errors");
    add_path(command, "REF", score.job.reference, "A corpus or a transcript")->required();
    add_path(command, "HYP", score.job.hypothesis, "Anything that rover takes")->required();
    CLI::Option* phones =
        command.add_flag("--phones", score.job.phones, "Score phones, without silence");
    add_path(command, "--lexicon", score.job.lexicon,
             "Its first pronunciations are the reference's phones")
        ->needs(phones);
    command.add_flag("--json", score.json, "Print JSON");
}

}  // namespace

void add_speech_commands(CLI::App& app, Call& call) {
    add_command<jobs::TrainJob>(app, "train", describe, call);
    add_command<jobs::RecognizeJob>(app, "recognize", describe, call);
    add_command<jobs::AlignJob>(app, "align", describe, call);
    add_command<jobs::RoverJob>(app, "rover", describe, call);
    add_command<Score>(app, "score", describe, call);
}

}  // namespace leeward::cli
