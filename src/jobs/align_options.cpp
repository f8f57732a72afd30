#include "jobs/commands.h"

namespace leeward::jobs {

OptionTable options_of(AlignJob& job) {
    OptionTable table{"align", "Find when each word of a known text is said"};
    add_hearing(table, job, "CORPUS", "A folder of recordings with their text");
    return table;
}

}  // namespace leeward::jobs
