#include "jobs/commands.h"

namespace leeward::jobs {

void add_hearing(OptionTable& table, HearingJob& job, std::string input, std::string help) {
    table.path("MODEL", job.model, "From `leeward train`, or english for the built-in one");
    table.path(std::move(input), job.input, std::move(help));
    add_output(table, job.output, job.replace, kTranscriptHelp);
    table.path("lexicon", job.lexicon, "Default: the one that the model was trained with");
    table.text("only", job.ensemble.only, "Run one member of the model").placeholder = "KIND@DB";
    table.add({"no-mask", "Leave the masking noise out", Option::Kind::kFlag,
               [&job](const Option::Value& on) { job.ensemble.masks = !std::get<bool>(on); }});
    table.number("draws", job.ensemble.draws, {1, 64}, "Of each mask, with their scores averaged");
    table.flag("phones", job.phones, "Give phones, not words");
}

OptionTable options_of(TrainJob& job) {
    OptionTable table{"train", "Train a recogniser on recordings and their text"};
    table.path("CORPUS", job.corpus, "A folder");
    table.path("lexicon", job.lexicon, "Lines of WORD PHONES; TIMIT needs none");
    add_output(table, job.output, job.replace, "The model").required = true;
    Option& mask = table.add({"mask",
                              "One recogniser for each: none, white@20, babble@15 or FILE@10. "
                              "Default: an ensemble that chooses by itself",
                              Option::Kind::kText, [&job](const Option::Value& value) {
                                  job.masks.push_back(std::get<std::string>(value));
                              }});
    mask.placeholder = "KIND@DB";
    mask.repeats = true;
    table
        .path("sounds", job.sounds,
              "A folder of noises without speech, for the default ensemble to rehearse too")
        .placeholder = "FOLDER";
    table.flag("multi-style", job.options.multi_style,
               "Train one recogniser on all the masks' noises, and add none in use");
    table.choice("context", job.options.triphones, {{"triphone", true}, {"none", false}},
                 "What a phone's model depends on");
    table.number("gaussians", job.options.gaussians, {1, asr::kMostGaussians},
                 "In each state. Default: 12, or 15 without context");
    table.number("states", job.options.states, {1, asr::kMostStates},
                 "Tied triphone states. Default: by the corpus's size");
    add_seed(table, job.options.seed);
    return table;
}

OptionTable options_of(RecognizeJob& job) {
    OptionTable table{"recognize", "Turn speech into words or phones"};
    add_hearing(table, job, "IN", "A file, a corpus, or - for standard input");
    table.path("lm", job.language_model,
               "An ARPA model of words. Default: a bigram of the training text");
    table.number("lm-scale", job.search.lm_scale, {0, 1000}, "The language model's weight");
    table.number("penalty", job.search.penalty, {-1000, 1000},
                 "For each word or phone; more gives fewer");
    table.number("beam", job.search.beam, {10, 100000}, "Wider is slower and surer");
    table.add({"no-adapt", "Hear each utterance once, without adapting to its speaker",
               Option::Kind::kFlag,
               [&job](const Option::Value& on) { job.search.adapts = !std::get<bool>(on); }});
    table.flag("bigram", job.search.bigram, "For phones, use the bigram and not the trigram");
    add_part(table, job.part);
    return table;
}

}  // namespace leeward::jobs
