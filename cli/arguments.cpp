#include "cli/arguments.h"

#include "cli/options.h"

namespace leeward::cli {

Call parse_arguments(int argc, const char* const* argv) {
    Call call;
    CLI::App app("Leeward takes wind out of recordings, and recognises speech in noise.",
                 "leeward");
    app.set_version_flag("--version", "leeward " LEEWARD_VERSION);
    app.require_subcommand(1);
    add_wind_commands(app, call);
    add_speech_commands(app, call);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        std::ostringstream text;
        const int status = app.exit(error, text, text) == 0 ? 0 : kWrongCall;
        call.command = Exit{status, text.str()};
    }
    return call;
}

}  // namespace leeward::cli
