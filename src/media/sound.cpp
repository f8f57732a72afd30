#include "media/sound.h"

namespace leeward::media {

SoundReader::SoundReader(const Sound& sound, int sample_rate, std::size_t track) {
    if (!sound.samples) {
        format_ = file_.emplace(sound.path, sample_rate, track).format();
        return;
    }
    unread_ = sound.samples->interleaved;
    format_ = {sound.samples->sample_rate, unread_.columns};
    format_.validate();
    if (sample_rate != 0 && sample_rate != format_.sample_rate) {
        resampler_.emplace(format_.channels, format_.sample_rate, sample_rate);
        format_.sample_rate = sample_rate;
    }
}

ConstMatrixView SoundReader::read() {
    if (file_) {
        return file_->read();
    }
    for (bool ended = false; !ended;) {
        ended = unread_.rows == 0;
        piece_ = take_piece(unread_);
        if (resampler_) {
            piece_ = resampler_->convert(piece_.view());
        }
        ended = ended || piece_.columns() > 0;
    }
    return piece_.view();
}

}  // namespace leeward::media
