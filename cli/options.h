#pragma once

// What the commands' descriptions share.

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/arguments.h"

namespace leeward::cli {

/// CLI::Range lets NaN through.
inline CLI::Validator within(double least, double most) {
    const std::string range = fmt::format("{:g} to {:g}", least, most);
    return {[=](const std::string& text) {
                double value = 0;
                const bool valid =
                    CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
                return valid ? std::string()
                             : fmt::format("{} is not a number from {}", text, range);
            },
            range};
}

/// Binds a path as text, since a stream would split it at spaces.
inline CLI::Option* add_path(CLI::App& command, const std::string& name, Path& path,
                             const std::string& help) {
    return command
        .add_option_function<std::string>(
            name, [&path](const std::string& text) { path = text; }, help)
        ->type_name("PATH");
}

inline void add_seed(CLI::App& command, std::uint64_t& seed) {
    command.add_option("--seed", seed, "For the random numbers (default 0)");
}

inline void add_force(CLI::App& command, bool& replace) {
    command.add_flag("-f,--force", replace, "Replace outputs that exist");
}

inline CLI::Option* add_paths(CLI::App& command, const std::string& name, std::vector<Path>& paths,
                              const std::string& help) {
    return command
        .add_option_function<std::vector<std::string>>(
            name,
            [&paths](const std::vector<std::string>& texts) {
                paths.assign(texts.begin(), texts.end());
            },
            help)
        ->type_name("PATH");
}

inline void add_part(CLI::App& command, io::Part& part) {
    const auto parse = [&part](const std::string& text) {
        char slash = 0;
        std::istringstream in(text);
        if (!(in >> part.index >> slash >> part.count) || !in.eof() || slash != '/' ||
            part.index-- == 0 || part.index >= part.count || part.count > 1000000) {
            throw CLI::ValidationError("--part", "give I/N, from 1/N to N/N");
        }
    };
    command
        .add_option_function<std::string>(
            "--part", parse, "Take one of N shares of a folder, to spread it over machines")
        ->type_name("I/N");
}

/// An option whose words each stand for a value.
template <class T>
CLI::Option* add_choice(CLI::App& command, const std::string& name, T& value,
                        const std::map<std::string, T>& choices, const std::string& help) {
    return command
        .add_option_function<std::string>(
            name, [&value, choices](const std::string& word) { value = choices.at(word); }, help)
        ->check(CLI::IsMember(choices));
}

template <class Command>
void add_command(CLI::App& app, const std::string& name, void (*describe)(CLI::App&, Command&),
                 Call& call) {
    CLI::App& command = *app.add_subcommand(name);
    const auto values = std::make_shared<Command>();
    describe(command, *values);
    command.add_option("--threads", call.threads, "Default: one for each core")
        ->check(within(1, 1024));
    command.callback([&call, values] { call.command = *values; });
}

void add_wind_commands(CLI::App& app, Call& call);
void add_speech_commands(CLI::App& app, Call& call);

}  // namespace leeward::cli
