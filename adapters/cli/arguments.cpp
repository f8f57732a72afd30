#include "adapters/cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

namespace leeward::cli {
namespace {

using jobs::Option;

template <class T>
CLI::Option* add_typed(CLI::App& command, const std::string& names, const Option& option) {
    if (!option.repeats) {
        return command.add_option_function<T>(
            names, [option](const T& value) { option.set(value); }, option.help);
    }
    const auto set_each = [option](const std::vector<T>& values) {
        std::ranges::for_each(values, [&](const T& value) { option.set(value); });
    };
    return command.add_option_function<std::vector<T>>(names, set_each, option.help)
        ->allow_extra_args(option.is_positional());
}

void add_option(CLI::App& command, const Option& option) {
    std::string names = option.is_positional() ? option.name : "--" + option.name;
    if (option.letter != 0) {
        names = fmt::format("-{},{}", option.letter, names);
    }
    CLI::Option* added = nullptr;
    if (option.kind == Option::Kind::kFlag) {
        added = command.add_flag_callback(
            names, [option] { option.set(true); }, option.help);
    } else if (option.kind == Option::Kind::kWhole) {
        added = add_typed<std::uint64_t>(command, names, option);
    } else if (option.kind == Option::Kind::kNumber) {
        added = add_typed<double>(command, names, option);
    } else {
        added = add_typed<std::string>(command, names, option);
    }
    added->required(option.required)->default_str(option.usual);
    if (option.range) {
        added->type_name(fmt::format("{}:{:g} to {:g}", added->get_type_name(), option.range->least,
                                     option.range->most));
    } else if (!option.choices.empty()) {
        added->type_name(fmt::format("TEXT:{{{}}}", fmt::join(option.choices, ",")));
    } else if (!option.placeholder.empty()) {
        added->type_name(option.placeholder);
    }
    if (!option.group.empty()) {
        added->group(option.group);
    }
}

enum class Prints { kNothing, kFigures };

template <class Job>
void add_command(CLI::App& app, Call& call, Prints prints = Prints::kNothing) {
    const auto job = std::make_shared<Job>();
    jobs::OptionTable table = jobs::options_of(*job);
    if (prints == Prints::kFigures) {
        table.flag("json", call.json, "Print JSON");
    }
    jobs::add_threads(table, call.threads);
    CLI::App& command = *app.add_subcommand(table.command, table.description);
    for (const Option& option : table.options) {
        add_option(command, option);
    }
    command.callback([&call, job] { call.job = *job; });
}

}  // namespace

Call parse_arguments(int argc, const char* const* argv) {
    Call call;
    CLI::App app("Leeward takes wind out of recordings, and recognises speech in noise.",
                 "leeward");
    app.set_version_flag("--version", "leeward " LEEWARD_VERSION);
    app.require_subcommand(1);
    add_command<jobs::CleanJob>(app, call, Prints::kFigures);
    add_command<jobs::LearnJob>(app, call);
    add_command<jobs::DetectJob>(app, call, Prints::kFigures);
    add_command<jobs::MixJob>(app, call);
    add_command<jobs::CompareJob>(app, call, Prints::kFigures);
    add_command<jobs::TrainJob>(app, call);
    add_command<jobs::RecognizeJob>(app, call);
    add_command<jobs::AlignJob>(app, call);
    add_command<jobs::RoverJob>(app, call);
    add_command<jobs::ScoreJob>(app, call, Prints::kFigures);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        std::ostringstream text;
        const int status = app.exit(error, text, text) == 0 ? 0 : kWrongCall;
        call.job = Exit{status, text.str()};
    }
    return call;
}

}  // namespace leeward::cli
