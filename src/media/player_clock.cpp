#include "media/player_clock.h"

#include <algorithm>

#include "media/decoder.h"

namespace leeward::media {

PlayerClock::PlayerClock(const Path& path) {
    if (!io::is_sized_file(path) || io::is_standard_stream(path)) {
        return;
    }
    Input input(path);
    const AVFormatContext& format = input.format();
    const bool is_film =
        std::any_of(format.streams, format.streams + format.nb_streams, [](const AVStream* stream) {
            return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
                   (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
        });
    if (!is_film) {
        return;
    }
    const double start = format.start_time == AV_NOPTS_VALUE
                             ? 0
                             : static_cast<double>(format.start_time) / AV_TIME_BASE;
    Decoder decoder(input, *input.audio()[0]);
    input.keep_only(input.audio()[0]->index);
    for (bool ended = false; !ended;) {
        const Packet packet = input.read();
        ended = packet == nullptr;
        decoder.decode(packet.get(), [](ConstMatrixView /*audio*/) {});
    }
    for (const Timing::Anchor& anchor : decoder.timing().anchors) {
        // A transport stream's clock may start again where two were joined. A player's runs on.
        const double offset = anchor.offset_seconds - start;
        if (offset > offsets_.back().second - 1) {
            offsets_.emplace_back(anchor.audio_seconds, offset);
        }
    }
}

double PlayerClock::time_of(double audio_seconds) const {
    const auto next = std::partition_point(offsets_.begin() + 1, offsets_.end(),
                                           [=](const auto& x) { return x.first <= audio_seconds; });
    return audio_seconds + next[-1].second;
}

}  // namespace leeward::media
