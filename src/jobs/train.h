#pragma once

#include "asr/trainer.h"
#include "jobs/cleaners.h"
#include "jobs/items.h"

namespace leeward::jobs {

struct TrainJob {
    Path corpus;
    Path lexicon;  ///< Empty to train on TIMIT's own phones.
    Path output;
    bool replace = false;
    std::vector<std::string> masks;  ///< `none`, `white@DB`, `babble@DB` or `FILE@DB`.
    Path sounds;  ///< A folder of noises for one more member to rehearse, or empty.
    asr::TrainingOptions options{.remove_wind = remove_wind};  ///< Its masks come from those.
};

/// The model is written even if some recordings fail.
Tally train(const TrainJob& job, const io::Observer& observer);

}  // namespace leeward::jobs
