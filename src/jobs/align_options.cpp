#include "jobs/align_output.h"
#include "jobs/commands.h"

namespace leeward::jobs {

OptionTable options_of(AlignJob& job) {
    OptionTable table{"align", "Find when each word of a script is said"};
    add_hearing(table, job, "IN", "A recording, or a folder of recordings with their text");
    std::ranges::find(table.options, "output", &Option::name)->help =
        "A .ctm, .TextGrid, .srt, .vtt or .json, or a folder/. Default: standard output";
    table.path("text", job.text, "The script of one recording");
    table.text("format", job.format, "For an output without an extension. Default: ctm").choices =
        kAlignFormats;
    return table;
}

}  // namespace leeward::jobs
