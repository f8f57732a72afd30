#pragma once

// What `recognize` and `align` share.

#include <mutex>

#include "asr/ensemble.h"
#include "asr/lexicon.h"
#include "io/output_plan.h"
#include "io/part.h"
#include "io/pending_file.h"
#include "jobs/cleaners.h"
#include "jobs/utterances.h"

namespace leeward::jobs {

struct HearingJob {
    Path model;
    Path input;
    Path output = "-";
    bool replace = false;
    bool phones = false;
    Path lexicon;  ///< Empty for the model's.
    asr::EnsembleOptions ensemble{.remove_wind = remove_wind};
};

struct Transcription {
    Transcript transcript;
    Tally tally;
};

/// The bytes of the model that the program carries.
std::string_view built_in_english();
/// The name `english` is that model; a file of that name is `./english`.
asr::Model load_model(const Path& path);
/// Only the pronunciations of `words`.
asr::Lexicon load_lexicon(const HearingJob& job, const asr::Model& model,
                          std::span<const std::string> words, const io::Observer& observer);
/// Each segment's speaker is its voice, as voices.h has it. A part takes whole groups of them.
corpus::Corpus read_recordings(const Path& input, io::Part part);
io::OutputPlan plan_for(const HearingJob& job, const corpus::Corpus& corpus,
                        const Path& other_input = {});

/// Gathers the words of pieces, whose times lie within them, from any thread and in any order.
class PieceWords {
public:
    void add(const Piece& piece, Words words);
    Transcript in_order() &&;

private:
    std::mutex mutex_;
    Transcript transcript_;
};

Tally written(io::PendingFile& output, const Transcription& result);

}  // namespace leeward::jobs
