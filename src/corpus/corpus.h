#pragma once

#include <limits>

#include "io/file_error.h"
#include "media/sound.h"
#include "transcript/transcript.h"

namespace leeward::corpus {

/// Where an utterance is in its recording.
struct Segment {
    std::string id;
    std::string speaker;
    Interval span{0, std::numeric_limits<double>::infinity()};
};

struct Recording {
    Path path;
    std::optional<std::size_t> channel;     ///< From 0. Without one, the channels are mixed.
    std::vector<Segment> segments;          ///< In order of their starts.
    std::optional<media::Samples> samples;  ///< In place of the file.
};

struct Corpus {
    std::vector<Recording> recordings;
    Transcript words;
    Transcript phones;  ///< TIMIT's, of the 48 that are trained.
};

/// Which part to take of a TIMIT folder that has both TRAIN and TEST.
enum class Use { kTraining, kTesting };

/// A folder in any of the layouts in docs/recognition.md, or one recording without text.
Corpus read_corpus(const Path& path, Use use);

/// LibriSpeech names its files SPEAKER-CHAPTER-NUMBER. Other corpora give each speaker a folder.
std::string speaker_of(const Path& file);

}  // namespace leeward::corpus
