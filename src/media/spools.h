#pragma once

#include <map>

#include "io/pending_file.h"
#include "media/ffmpeg.h"
#include "splice/spool.h"

namespace leeward::media {

/// The new packets of each track, on the disk of the file that they are for.
class Spools {
public:
    explicit Spools(const io::PendingFile& file) : file_(file) {}

    /// `prefix` goes before the packet's bytes. An empty packet holds only news for a muxer.
    void add(const AVPacket& packet, std::string prefix = {}) {
        if (packet.size > 0) {
            of(packet.stream_index)
                .add(prefix.append(bytes_of(packet)), packet.pts, packet.duration,
                     skips_of(packet).end);
        }
    }

    splice::Spool& of(int stream_index) {
        if (!spools_.contains(stream_index)) {
            spools_.try_emplace(stream_index, file_.open_temporary(), file_.open_temporary());
        }
        return spools_.at(stream_index);
    }

private:
    const io::PendingFile& file_;
    std::map<int, splice::Spool> spools_;
};

}  // namespace leeward::media
