#include "media/rewrite.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/whole_file.h"
#include "media/track.h"

namespace leeward::media {
namespace {

/// Of the time, roughly. The rest goes on putting the file together.
constexpr double kProcessingShare = 0.95;

using Tracks = std::map<int, Track>;  // by stream index

std::vector<const Encoder*> encoders_of(const Tracks& tracks,
                                        const Encoder* (Track::*which)() const) {
    std::vector<const Encoder*> encoders;
    for (const auto& [index, track] : tracks) {
        if (const Encoder* encoder = (track.*which)()) {
            encoders.push_back(encoder);
        }
    }
    return encoders;
}

void process(Input& input, Tracks& tracks, Output& output, const io::Observer& observer) {
    for (const AVStream* stream : streams(input.format())) {
        if (is_audio(*stream) && !tracks.contains(stream->index)) {
            observer.warn(io::about(
                input.path(),
                fmt::format("{} is not cleaned: {}", describe(*stream), why_undecodable(*stream))));
        }
        if (!tracks.contains(stream->index) && !output.copies(stream->index)) {
            input.ignore(stream->index);
        }
    }
    for (Packet packet; (packet = input.read()); observer.progress(input.bytes().progress())) {
        if (const auto track = tracks.find(packet->stream_index); track != tracks.end()) {
            track->second.feed(packet.get());
        } else {
            output.copy(std::move(packet));
        }
    }
    for (auto& [index, track] : tracks) {
        track.feed(nullptr);
    }
    if (input.was_cut_short()) {
        observer.warn(io::about(input.path(),
                                "was cut short as it was recorded, and is taken up to the cut"));
    }
}

}  // namespace

Written rewrite_audio(const RewriteFiles& files, const MakeProcessor& make_processor,
                      const io::Observer& observer) {
    std::optional<Input> input(files.input);
    const std::optional<Framing> framing = framing_to_splice(*input, files.output.path());
    if (framing == Framing::kWhole) {
        input.emplace(files.input, Framing::kWhole);
    }
    const std::unique_ptr<Output> output = framing
                                               ? make_spliced_output(*input, files.output)
                                               : make_muxed_output(*input, files.output, observer);
    std::unique_ptr<Muxer> removed;
    if (files.removed != nullptr) {
        removed = std::make_unique<Muxer>(*input, *files.removed, Content::kResidue, observer);
    }

    const io::Observer processing = observer.step(0, kProcessingShare);
    Tracks tracks;
    for (const AVStream* stream : input->audio()) {
        const std::size_t number = tracks.size();
        tracks.try_emplace(stream->index, *input, *stream, *output, removed.get(), processing)
            .first->second.start(number, make_processor);
    }
    output->begin(encoders_of(tracks, &Track::encoder));
    if (removed) {
        removed->begin(encoders_of(tracks, &Track::removed_encoder));
    }
    process(*input, tracks, *output, processing);
    if (removed) {
        removed->end();
    }

    const std::vector<const Encoder*> encoders = encoders_of(tracks, &Track::encoder);
    const io::Observer writing = observer.step(kProcessingShare, 1);
    if (encoders.empty()) {
        io::copy_whole(files.input, files.output, writing);
    } else {
        output->end(encoders, writing);
    }
    // The last chance to stop: Ctrl-C also ends a pipe, which looks like its end.
    observer.progress(1);
    return encoders.empty() ? Written::kCopy : Written::kNewSound;
}

}  // namespace leeward::media
