#include "corpus/mono_reader.h"

#include "asr/filterbank.h"

namespace leeward::corpus {

MonoReader::MonoReader(const Recording& recording)
    : reader_({recording.path, recording.samples}, asr::kSampleRate), channel_(recording.channel) {
    if (channel_ >= reader_.format().channels) {
        throw io::FileError(recording.path, "lacks the channel that the corpus asks for");
    }
}

std::span<const float> MonoReader::read(std::size_t start, std::size_t count) {
    for (drop_before(start); position_ + held_.size() < start + count && read_more();) {
        drop_before(start);
    }
    return held_.view()[0].first(std::min(count, held_.size()));
}

void MonoReader::drop_before(std::size_t start) {
    position_ += held_.pop(std::min(start - position_, held_.size())).columns;
}

bool MonoReader::read_more() {
    const ConstMatrixView audio = reader_.read();
    held_.push(as_row(channel_ ? audio[*channel_] : downmix_.of(audio)));
    return audio.columns > 0;
}

}  // namespace leeward::corpus
